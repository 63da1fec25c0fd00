"""How fast voices and recognizers have really run on this kind of processor. It outlasts a restart."""

import os
import platform
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from backend.files import write_atomically

_SHORTEST = 2  # seconds of speech; a shorter line's time says little
_REMEMBERED = 120  # seconds of speech, by which the usual speed follows a change


@dataclass(frozen=True)
class Speed:
    """Both are seconds of speech for each second of work."""

    usual: float  # lately, beside whatever else was running
    best: float = 0  # It is 0 until it has been measured.


_FILE = TypeAdapter(dict[str, Speed])
_writing = threading.Lock()


class Speeds:
    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "speeds.json"

    def of(self, name: str) -> Speed | None:
        return self._read().get(_key(name))

    def record(self, name: str, lines: Sequence[tuple[float, float]]) -> None:
        """Takes each line's seconds of speech and of work. This blocks."""
        timed = [(speech, work) for speech, work in lines if speech >= _SHORTEST and work > 0]
        if not timed:
            return
        spoken, worked = sum(speech for speech, _ in timed), sum(work for _, work in timed)
        best = max(speech / work for speech, work in timed)
        with _writing, suppress(OSError):  # a full disk must not fail the job that was measured
            speeds = self._read()
            if earlier := speeds.get(_key(name)):
                spoken, worked = spoken + _REMEMBERED, worked + _REMEMBERED / earlier.usual
                best = max(best, earlier.best)
            write_atomically(self._path, _FILE.dump_json(speeds | {_key(name): Speed(spoken / worked, best)}))

    def _read(self) -> dict[str, Speed]:
        with suppress(OSError, ValidationError):
            return _FILE.validate_json(self._path.read_bytes())
        return {}


def _key(name: str) -> str:
    """A data folder that moves to another kind of machine is measured anew."""
    return f"{platform.machine()} {os.cpu_count()} {name}"
