"""What this hardware and these settings come to. Working it out starts nothing and locks nothing."""

from dataclasses import dataclass

from backend.catalog.lineup import Lineup
from backend.engine.hardware import Gpu, Hardware, detect
from backend.engine.plan import CARD_SHARE, Plan, make_plan
from backend.settings import Settings


@dataclass(frozen=True)
class Machine:
    hardware: Hardware
    gpu: Gpu | None  # the card in use
    lineup: Lineup
    plan: Plan


def survey(settings: Settings, found: Hardware | None = None) -> Machine:
    found = found or detect()
    gpu = None if settings.engine == "cpu" else found.usable_gpu
    usable_gib = min(gpu.gib * CARD_SHARE, settings.gpu_gib or gpu.gib) if gpu else None
    lineup = Lineup(settings, has_vllm=gpu is not None or settings.engine == "vllm", card_gib=usable_gib)
    plan = make_plan(
        filter(None, lineup.by_job().values()),
        card_gib=gpu.gib if gpu else None,
        host_gib=found.host_gib,
        limit_gib=settings.gpu_gib,
        may_sleep=settings.sleep,
    )
    return Machine(found, gpu, lineup, plan)
