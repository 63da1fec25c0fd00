"""Learns from earlier jobs how long a picture or a clip takes on this engine."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from pydantic import TypeAdapter, ValidationError

from backend.features.visual.generation import Generation
from backend.files import write_atomically

_KEPT = 200
_AVERAGED = 3


@dataclass(frozen=True)
class Timing:
    engine: str
    pixels: int  # in all frames
    passes: int  # through the model
    seconds: float

    @classmethod
    def of(cls, request: Generation, seconds: float = 0) -> "Timing":
        # Each step runs twice, with and without the prompt, when guidance is above 1.
        guided = request.negative_prompt is not None and request.guidance > 1
        return cls(
            engine=f"{request.model.name} on {request.model.url or request.model.pool}",
            pixels=request.width * request.height * request.num_frames,
            passes=request.steps * (2 if guided else 1),
            seconds=seconds,
        )


_TIMINGS = TypeAdapter(list[Timing])


class Timings:
    """They say nothing of who asked or for what, so every visitor's jobs teach the others."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "timings.json"

    def estimate(self, request: Generation) -> float | None:
        """Seconds for one variation, scaled from the latest jobs that were most like it."""
        wanted = Timing.of(request)
        earlier = [timing for timing in self._read() if timing.engine == wanted.engine]
        if not earlier:
            return None
        nearest = min(_distance(timing, wanted) for timing in earlier)
        alike = [timing for timing in earlier if _distance(timing, wanted) == nearest][-_AVERAGED:]
        rate = median(timing.seconds / (timing.pixels * timing.passes) for timing in alike)
        return rate * wanted.pixels * wanted.passes

    def record(self, request: Generation, seconds: float) -> None:
        timings = [*self._read(), Timing.of(request, seconds)]
        write_atomically(self._path, _TIMINGS.dump_json(timings[-_KEPT:]))

    def _read(self) -> list[Timing]:
        try:
            return _TIMINGS.validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return []


def _distance(first: Timing, second: Timing) -> tuple[float, int]:
    """Size first: time follows the steps in proportion, but grows faster than the pixels."""
    return abs(math.log(first.pixels / second.pixels)), abs(first.passes - second.passes)


def roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
