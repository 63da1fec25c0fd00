"""Whether a visitor may start another job now."""

import math
import time
from collections import deque
from collections.abc import Collection

from backend.errors import Busy
from backend.jobs.job import Job
from backend.settings import Settings

HOUR = 3600


class Allowance:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Apart from the jobs, so that deleting one gives no time back.
        self._spent: deque[tuple[float, str, float]] = deque()  # when, who, seconds

    def charge(self, job: Job) -> None:
        if self._settings.hourly_minutes or self._settings.hourly_minutes_total:
            self._spent.append((time.time(), job.owner, job.model_seconds))

    def check(self, owner: str, pending: Collection[Job]) -> None:
        limits = self._settings
        if sum(job.owner == owner for job in pending) >= limits.max_pending:
            raise Busy(f"You already have {limits.max_pending} jobs waiting; let one finish, or cancel one.")
        if len(pending) >= limits.max_pending_total:
            raise Busy("The studio is busy and its queue is full; try again in a few minutes.")

        now = time.time()
        while self._spent and self._spent[0][0] < now - HOUR:
            self._spent.popleft()
        spent = [*self._spent, *((now, job.owner, job.model_seconds) for job in pending)]
        if wait := _minutes_to_wait([use for use in spent if use[1] == owner], limits.hourly_minutes, now):
            raise Busy(
                f"You have used this hour's {limits.hourly_minutes:g} minutes of model time; "
                f"try again in {wait} min."
            )
        if wait := _minutes_to_wait(spent, limits.hourly_minutes_total, now):
            raise Busy(f"The studio is busy and has used this hour's model time; try again in {wait} min.")


def _minutes_to_wait(spent: list[tuple[float, str, float]], limit: float | None, now: float) -> int:
    """Until enough of the use is more than an hour old."""
    total = 0.0
    for when, _, seconds in reversed(spent):
        total += seconds
        if limit and total >= limit * 60:
            return max(1, math.ceil((when + HOUR - now) / 60))
    return 0
