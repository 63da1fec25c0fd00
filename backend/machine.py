"""What this hardware and these settings come to. Working it out starts nothing and locks nothing."""

from dataclasses import dataclass

from backend.engine.hardware import Gpu, Hardware, detect
from backend.engine.measurements import Measurements
from backend.engine.plan import CARD_SHARE, Plan, make_plan
from backend.models.registry import Registry, families_for
from backend.settings import Settings


@dataclass(frozen=True)
class Machine:
    hardware: Hardware
    gpu: Gpu | None  # the card in use
    registry: Registry
    plan: Plan

    @property
    def notices(self) -> list[str]:
        """What the card cannot run, why, and what runs in its place."""
        card = self.registry.card
        if not card:
            return []
        if not self.registry.has_vllm:
            return [f"The {card.name} is not used, so models run on the CPU: {card.obstacle}."]
        notices = []
        for job, model in self.registry.by_job().items():
            best = families_for(model.role)[0] if model.role and not model.url else None
            if best and model.role and (hindrance := self.registry.hindrance(best, model.role)):
                instead = (
                    "" if model.family.label == best.label else f", so {model.family.label} takes its place"
                )
                notices.append(f"{job}: {hindrance}{instead}.")
        return notices


def survey(settings: Settings, found: Hardware | None = None) -> Machine:
    found = found or detect()
    gpu = None if settings.engine == "cpu" else found.usable_gpu
    usable_gib = min(gpu.gib * CARD_SHARE, settings.gpu_gib or gpu.gib) if gpu else None
    card = None if settings.engine == "cpu" else found.gpu
    registry = Registry(settings, gpu is not None or settings.engine == "vllm", usable_gib, card)
    plan = make_plan(
        (model for model in registry.by_job().values() if not model.obstacle),
        card_gib=gpu.gib if gpu else None,
        host_gib=found.host_gib,
        limit_gib=settings.gpu_gib,
        may_sleep=settings.sleep,
        measured=Measurements(settings.cache_dir, gpu.name) if gpu else None,
    )
    return Machine(found, gpu, registry, plan)
