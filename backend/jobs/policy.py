"""Which turn starts next. It only decides: no clock, no I/O.

Each visitor has a lane to each model, and only a lane's first turn competes. Lanes go round by ticket,
but a job that has only just arrived goes before long work, which runs in short turns so that it can.
"""

import itertools
from bisect import insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from backend.engine.model import Model
from backend.engine.plan import Plan

PATIENCE = 4  # K: how often a turn may be overtaken; less makes more swaps than first-come-first-served
FULL_TURN_SECONDS = 60


@dataclass(eq=False)
class Turn:
    job: str
    owner: str
    model: Model
    alone: bool = False  # It ran out of memory before, so it takes the whole pool.
    under_way: bool = False  # It is not its job's first turn on this model.
    pixels: int = 0  # in all frames, where its memory depends on them
    is_long: bool = False  # part of a clip
    resumes: bool = False  # it goes on from its job's last slice
    is_urgent: bool = False
    ticket: int = 0
    overtaken: float = 0

    @property
    def lane(self) -> tuple[str, Model]:
        return self.owner, self.model

    def competes_with(self, other: "Turn") -> bool:
        return self.model is other.model or self.model.pool == other.model.pool != "elsewhere"

    def count_overtaking(self, other: "Turn") -> None:
        """Counts quick turns by their time for a job under way, or two long jobs would keep swapping."""
        seconds = other.model.family.turn_seconds / other.model.slots
        would_swap = self.under_way and self.model is not other.model
        self.overtaken += min(1, seconds / FULL_TURN_SECONDS) if would_swap else 1


@dataclass(frozen=True)
class Start:
    turn: Turn
    give_way: tuple[Model, ...]  # idle models to move out first


class Policy:
    def __init__(self, plan: Plan, patience: int = PATIENCE) -> None:
        self._plan, self._patience = plan, patience
        self._lanes: dict[tuple[str, Model], list[Turn]] = {}
        self._models: dict[Model, Model] = {}
        self._tickets = itertools.count()
        self.running: list[Turn] = []

    @property
    def waiting(self) -> list[Turn]:
        return [turn for lane in self._lanes.values() for turn in lane]

    def add(self, turn: Turn) -> None:
        # Turns share one object for each model, which lists and tables then find without comparing fields.
        turn.model = self._models.setdefault(turn.model, turn.model)
        turn.ticket = next(self._tickets)
        lane = self._lanes.setdefault(turn.lane, [])
        # Each lane has one urgent turn at most, or a batch of short jobs would hold up every other job.
        others = [other for other in (*lane, *self.running) if other.lane == turn.lane and not other.is_long]
        turn.is_urgent = not (turn.under_way or turn.is_long or others)
        # A visitor's short job passes their clips, and a clip that has begun ends before the next begins.
        insort(lane, turn, key=lambda each: (each.is_long, not each.resumes))

    def remove(self, turn: Turn) -> None:
        if turn in self.running:
            self.running.remove(turn)
            self._send_to_back(turn.lane)
        else:
            self._leave_lane(turn)

    def start_next(self, awake: Sequence[Model]) -> Start | None:
        """Starts one turn, or returns None if none can start. `awake` is least recently used first."""
        held_back_by: list[Turn] = []
        for turn in self._candidates(awake):
            if any(turn.competes_with(other) for other in held_back_by):
                continue
            give_way = self._room_for(turn, awake)
            if give_way is not None:
                self._start(turn)
                return Start(turn, give_way)
            if turn.is_urgent or turn.overtaken >= self._patience:
                held_back_by.append(turn)
        return None

    def turns_ahead(self, turn: Turn) -> list[Turn]:
        """Lists other jobs' turns that are ahead. It is rough, since an awake model may yet be preferred."""
        lane = self._lanes[turn.lane]
        rounds = lane.index(turn)
        ahead = [*self.running, *lane[:rounds]]
        for other in self._lanes.values():
            if other is not lane and (other[0].is_urgent or not turn.is_urgent):
                ahead += other[: rounds + (other[0].ticket < lane[0].ticket)]
        shares_room = not self._plan.all_resident and turn.model.pool == "gpu"
        rivals = [t for t in ahead if t.model is turn.model or (shares_room and t.competes_with(turn))]
        return [other for other in rivals if other.job != turn.job]

    def _candidates(self, awake: Sequence[Model]) -> list[Turn]:
        """Ranks the turns whose model has a free slot.

        Impatient turns come first, then new jobs, then the rest, each group with awake models first.
        """
        busy = Counter(turn.model for turn in self.running)
        warm, full = {*awake, *busy}, [model for model, turns in busy.items() if turns >= model.slots]

        def rank(turn: Turn) -> tuple[bool, bool, bool, int]:
            can_wait = turn.overtaken < self._patience
            return can_wait, can_wait and not turn.is_urgent, can_wait and turn.model not in warm, turn.ticket

        return sorted((lane[0] for lane in self._lanes.values() if lane[0].model not in full), key=rank)

    def _room_for(self, turn: Turn, awake: Sequence[Model]) -> tuple[Model, ...] | None:
        """Returns the idle models that must give way, or None if even that is not enough."""
        model, pool = turn.model, turn.model.pool
        if pool == "elsewhere":
            return ()
        beside = [other for other in self.running if other.model.pool == pool and other.model != model]
        if beside and any(other.alone for other in (turn, *beside)):
            return None
        busy: dict[Model, float] = {}
        for each in (turn, *(other for other in self.running if other.model.pool == pool)):
            busy[each.model] = max(busy.get(each.model, 0), self._plan.gib(each.model, each.pixels))
        room = self._plan.budgets[pool] - sum(busy.values())
        if room < 0:
            return None
        idle = [other for other in awake if other.pool == pool and other not in busy]
        give_way = []
        while idle and (turn.alone or sum(map(self._plan.gib, idle)) > room):
            give_way.append(idle.pop(0))
        return tuple(give_way)

    def _start(self, turn: Turn) -> None:
        self._leave_lane(turn)
        self.running.append(turn)
        for first, *_ in self._lanes.values():
            if first.ticket < turn.ticket and first.competes_with(turn):
                first.count_overtaking(turn)
        self._send_to_back(turn.lane)

    def _leave_lane(self, turn: Turn) -> None:
        self._lanes[turn.lane].remove(turn)
        if not self._lanes[turn.lane]:
            del self._lanes[turn.lane]

    def _send_to_back(self, lane: tuple[str, Model]) -> None:
        if lane in self._lanes:
            first = self._lanes[lane][0]
            first.ticket, first.overtaken = next(self._tickets), 0
