"""Each line's place in the recording and what the check made of it. Stored with the job, as JSON."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

REPORT = "lines.json"


@dataclass(frozen=True)
class SpokenLine:
    number: int  # from 1
    speaker: str
    text: str
    start: float
    end: float  # equal to `start` if the line is missing
    file: str | None  # the take that holds it, among the job's files
    takes: int
    problem: str = ""  # why it needs attention
    differences: tuple[str, ...] = ()  # where the recognizer still hears something else


_LINES = TypeAdapter(list[SpokenLine])


def write_report(lines: list[SpokenLine], path: Path) -> None:
    path.write_bytes(_LINES.dump_json(lines, indent=1))


def read_report(path: Path) -> list[SpokenLine]:
    return _LINES.validate_json(path.read_bytes())
