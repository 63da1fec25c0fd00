"""Says how far one variation is: from the model's steps, or from earlier jobs where it tells none."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from backend.features.visual.timings import roughly

Report = Callable[[str, float | None], None]


class Place(NamedTuple):
    """One of the pictures or clips that a job makes."""

    before: int
    total: int
    noun: str = "Variation"


class Progress:
    def __init__(
        self,
        report: Report,
        steps: int,
        place: Place,
        expected: float | None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`expected` is the seconds that each should take."""
        self._report, self._steps, self._expected, self._clock = report, steps, expected, clock
        self._before, self._total, self._noun = place
        self._began = clock()
        self._stepping_since: float | None = None

    @property
    def elapsed(self) -> float:
        return self._clock() - self._began

    def step(self, done: int) -> None:
        if self._stepping_since is None or done == 0:
            self._stepping_since = self._clock()
        if done == self._steps:
            self._say("Decoding", 0.99, None)
            return
        whole = (self._clock() - self._stepping_since) / done * self._steps if done else self._expected
        self._say(f"Step {done + 1} of {self._steps}", done / self._steps, whole)

    def guess(self) -> None:
        if self._expected is None:
            self._report(self._titled("Generating; the first job on this engine has no estimate"), None)
        elif self.elapsed < self._expected:
            self._say("Estimated from earlier jobs", self.elapsed / self._expected, self._expected)
        else:
            self._say("Taking longer than earlier jobs", 0.99, None)

    async def guess_until_steps_come(self) -> None:
        while self._stepping_since is None:
            self.guess()
            await asyncio.sleep(0.25)

    def _say(self, what: str, fraction: float, whole: float | None) -> None:
        done = self._before + fraction
        left = f" · about {roughly((self._total - done) * whole)} left" if whole else ""
        self._report(self._titled(what + left), done / self._total)

    def _titled(self, text: str) -> str:
        return f"{self._noun} {self._before + 1} of {self._total} · {text}" if self._total > 1 else text
