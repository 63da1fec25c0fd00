"""How the models share the card and the host's memory. Pure arithmetic on the families' estimates."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from backend.engine.model import Model, Pool

CARD_SHARE = 0.92  # vLLM's own default: the rest is the driver's and the display's
CONTEXT_GIB = 0.6  # what a sleeping server keeps on the card
HOST_SHARE = 0.8
HOST_RESERVE_GIB = 12  # kept free of sleepers: the servers' own processes, the CPU models and the page


@dataclass(frozen=True)
class Plan:
    card_gib: float | None  # None when vLLM runs without a card, as in the tests
    budgets: dict[Pool, float]  # what the awake models of each pool may take together
    all_resident: bool
    sleepers: frozenset[Model]  # these give way by sleeping; the rest stop

    def gib(self, model: Model) -> float:
        """A model larger than its pool still runs, alone."""
        return min(model.memory_gib, self.budgets[model.pool])

    def is_tight(self, model: Model) -> bool:
        return model.memory_gib > self.budgets[model.pool]


def make_plan(
    models: Iterable[Model],
    *,
    card_gib: float | None,
    host_gib: float,
    limit_gib: float | None = None,
    may_sleep: bool = True,
) -> Plan:
    on_card = list(dict.fromkeys(model for model in models if model.pool == "gpu"))
    budget = min(card_gib * CARD_SHARE if card_gib else math.inf, limit_gib or math.inf)
    all_resident = sum(model.memory_gib for model in on_card) <= budget
    # Sleep mode needs CUDA's allocator.
    sleepers = _sleepers(on_card, host_gib) if card_gib and may_sleep and not all_resident else []
    budgets: dict[Pool, float] = {
        "gpu": budget - CONTEXT_GIB * len(sleepers),
        "host": host_gib * HOST_SHARE,
        "elsewhere": math.inf,
    }
    return Plan(card_gib, budgets, all_resident, frozenset(sleepers))


def _sleepers(models: list[Model], host_gib: float) -> list[Model]:
    """As many as the host can hold, smallest first: a cold start hurts their short jobs most."""
    room, chosen = host_gib - HOST_RESERVE_GIB, []
    for model in sorted(models, key=lambda model: model.family.weights_gib):
        if 0 < model.family.weights_gib <= room:
            room -= model.family.weights_gib
            chosen.append(model)
    return chosen
