"""A job as others see it: a frozen snapshot."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class State(StrEnum):
    QUEUED = "queued"
    DOWNLOADING = "downloading"
    LOADING = "loading"
    RUNNING = "running"
    CANCELLING = "cancelling"  # until its model has really stopped
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_final(self) -> bool:
        return self in (State.DONE, State.FAILED, State.CANCELLED)


@dataclass(frozen=True)
class Result:
    files: tuple[str, ...] = ()  # names in the job's folder
    text: str = ""
    notes: tuple[str, ...] = ()  # what the person should know about it


@dataclass(frozen=True)
class Job:
    id: str
    owner: str
    kind: str  # the name of its request's type
    request: Any  # None if this release cannot read it; the result still opens
    created: float  # Unix time
    tab: str = ""  # where on the page it was asked for
    state: State = State.QUEUED
    detail: str = ""
    fraction: float | None = None
    place: int | None = None  # how many jobs are ahead, while it is queued
    result: Result | None = None  # partial, unless it is done
    error: str | None = None
    seconds: float = 0  # since it was submitted, until it ended
    model_seconds: float = 0  # of which in turns, not counting loads
