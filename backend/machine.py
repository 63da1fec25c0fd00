"""What this hardware and these settings come to. Working it out starts nothing and locks nothing."""

from dataclasses import dataclass

from backend.engine.hardware import Gpu, Hardware, detect
from backend.engine.plan import CARD_SHARE, Plan, make_plan
from backend.models.registry import Registry
from backend.settings import Settings


@dataclass(frozen=True)
class Machine:
    hardware: Hardware
    gpu: Gpu | None  # the card in use
    registry: Registry
    plan: Plan


def survey(settings: Settings, found: Hardware | None = None) -> Machine:
    found = found or detect()
    gpu = None if settings.engine == "cpu" else found.usable_gpu
    usable_gib = min(gpu.gib * CARD_SHARE, settings.gpu_gib or gpu.gib) if gpu else None
    registry = Registry(settings, has_vllm=gpu is not None or settings.engine == "vllm", card_gib=usable_gib)
    plan = make_plan(
        (model for model in registry.by_job().values() if not model.obstacle),
        card_gib=gpu.gib if gpu else None,
        host_gib=found.host_gib,
        limit_gib=settings.gpu_gib,
        may_sleep=settings.sleep,
    )
    return Machine(found, gpu, registry, plan)
