"""The real queue policy beside first-come-first-served, on simulated mixed load. No model runs.

The load and the times below are stated assumptions, not measurements.
"""

import argparse
import heapq
import itertools
import json
import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from backend.engine.hardware import Gpu, Hardware
from backend.engine.model import Model
from backend.engine.plan import Plan
from backend.jobs.policy import Policy, Start, Turn
from backend.machine import Machine, survey
from backend.settings import Settings

HOURS = 24
CARDS = (24, 48, 80)
WAKE_SECONDS = 5
SLICE_SECONDS = Settings.model_fields["slice_seconds"].default
SLICE_OVERHEAD = 0.3  # seconds to save a clip's steps, take them up again, and make the calls


@dataclass(frozen=True)
class Kind:
    job: str  # as the registry calls it
    an_hour: float
    turns: int
    seconds: float  # each turn's

    pixels: int = 0

    @property
    def slices(self) -> int:
        return math.ceil(self.seconds / SLICE_SECONDS)

    @property
    def is_short(self) -> bool:
        return self.turns == 1 and self.seconds <= 10


LOAD = [
    Kind("Cloned voice", an_hour=20, turns=1, seconds=3),  # one line
    Kind("Transcription", an_hour=10, turns=1, seconds=2),  # a voice note
    Kind("Image", an_hour=10, turns=1, seconds=8, pixels=832 * 480),
    Kind("Cloned voice", an_hour=1, turns=60, seconds=3),  # a podcast
    Kind("Transcription", an_hour=2, turns=120, seconds=4),  # an hour of audio
    Kind("Video", an_hour=1, turns=10, seconds=160, pixels=832 * 480 * 121),  # ten clips
]


@dataclass(eq=False)
class Job:
    kind: Kind
    model: Model
    arrived: float
    asked: int = 0
    open: int = 0
    began: float | None = None
    ended: float = 0


class FirstComeFirstServed(Policy):
    """The same slots and memory rules, but a job never overtakes an earlier one, and clips run whole."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, patience=0)

    def _candidates(self, awake: Sequence[Model]) -> list[Turn]:
        return sorted(self.waiting, key=lambda turn: int(turn.job))


@dataclass
class Simulation:
    policy: Policy
    jobs: list[Job]
    is_sliced: bool
    swaps: int = 0
    slices_left: dict[Turn, int] = field(default_factory=dict)
    ready_at: dict[Model, float] = field(default_factory=dict)  # the awake models, least recently used first

    def run(self) -> None:
        order = itertools.count()
        events: list[tuple[float, int, int, Turn | None]]
        events = [(job.arrived, next(order), number, None) for number, job in enumerate(self.jobs)]
        while events:
            now, _, number, finished = heapq.heappop(events)
            job = self.jobs[number]
            if finished:
                self.policy.remove(finished)
                if left := self.slices_left.pop(finished) - 1:
                    self._ask(number, left, resumes=True)
                else:
                    job.open, job.ended = job.open - 1, now
            # As Work.each does: one more turn open than the model has slots.
            while job.asked < job.kind.turns and job.open <= job.model.slots:
                self._ask(number, job.kind.slices if self.is_sliced else 1)
                job.asked, job.open = job.asked + 1, job.open + 1
            while start := self.policy.start_next(list(self.ready_at)):
                heapq.heappush(
                    events, (self._start(start, now), next(order), int(start.turn.job), start.turn)
                )

    def _ask(self, number: int, slices: int, resumes: bool = False) -> None:
        job = self.jobs[number]
        facts = {"pixels": job.kind.pixels, "is_long": job.kind.job == "Video", "resumes": resumes}
        turn = Turn(str(number), f"visitor {number}", job.model, under_way=job.asked > 0, **facts)
        self.slices_left[turn] = slices
        self.policy.add(turn)

    def _start(self, start: Start, now: float) -> float:
        """Returns when the turn will end."""
        job = self.jobs[int(start.turn.job)]
        for model in start.give_way:
            del self.ready_at[model]
        self.swaps += bool(start.give_way)
        ready = self.ready_at[job.model] = self.ready_at.pop(job.model, now + WAKE_SECONDS)
        job.began = job.began or max(now, ready)
        slices = job.kind.slices if self.is_sliced else 1
        return max(now, ready) + job.kind.seconds / slices + SLICE_OVERHEAD * (slices > 1)


def arrivals(machine: Machine, seed: int) -> list[Job]:
    rng, models, jobs = random.Random(seed), machine.registry.by_job(), []
    for kind in LOAD:
        for _ in range(round(kind.an_hour * HOURS)):
            jobs.append(Job(kind, models[kind.job], rng.uniform(0, HOURS * 3600)))
    return sorted(jobs, key=lambda job: job.arrived)


def simulate(policy: type[Policy], card_gib: float, seeds: int) -> tuple[float, float, float]:
    """The short jobs' 95th-percentile wait, swaps an hour, and the long jobs' mean time to finish."""
    card = Gpu("simulated", "", card_gib, "", 13, (9, 0))
    machine = survey(Settings(engine="auto"), Hardware(16, 128, card))
    runs = [
        Simulation(policy(machine.plan), arrivals(machine, seed), policy is Policy) for seed in range(seeds)
    ]
    for run in runs:
        run.run()
    jobs = [job for run in runs for job in run.jobs]
    waits = [job.began - job.arrived for job in jobs if job.kind.is_short]
    long = statistics.mean(job.ended - job.arrived for job in jobs if not job.kind.is_short)
    return statistics.quantiles(waits, n=20)[-1], statistics.mean(run.swaps for run in runs) / HOURS, long


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--json", action="store_true", help="print Quartet's figures, by card")
    arguments = parser.parse_args()
    if arguments.json:
        runs = {str(card): simulate(Policy, card, arguments.seeds) for card in CARDS}
        names = "short_wait_p95", "swaps_an_hour", "long_mean_seconds"
        print(
            json.dumps(
                {
                    name: {card: round(run[at], 1) for card, run in runs.items()}
                    for at, name in enumerate(names)
                }
            )
        )
        return
    print("| Card | Policy | Short jobs' wait, 95th percentile | Swaps an hour | Long jobs' mean time |")
    print("|---|---|---|---|---|")
    for card in CARDS:
        for name, policy in (("First come, first served", FirstComeFirstServed), ("Quartet", Policy)):
            wait, swaps, long = simulate(policy, card, arguments.seeds)
            print(f"| {card} GB | {name} | {wait:,.0f} s | {swaps:.1f} | {long:,.0f} s |")


if __name__ == "__main__":
    main()
