"""Moves captions in time, and refuses those that would miss their video."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from backend.errors import Refused
from backend.media.captions.transcript import Segment, Word, clock

Timed = TypeVar("Timed", Segment, Word)

LONGEST_SHIFT = 100 * 3600


def delayed(cues: Sequence[Segment], seconds: float) -> tuple[Segment, ...]:
    """Delays cues with their words."""

    def later(each: Timed) -> Timed:
        return replace(each, start=round(each.start + seconds, 3), end=round(each.end + seconds, 3))

    return tuple(replace(later(cue), words=tuple(map(later, cue.words))) for cue in cues)


def moved(cue: Segment, *, by: float, pace: float = 1) -> Segment:
    """Divides a cue's times by the pace, and then adds to them."""

    def at(time: float) -> float:
        # Rounding keeps a line's times the same, wherever in the narration's file it lies.
        return round(time / pace + by, 6)

    words = tuple(replace(word, start=at(word.start), end=at(word.end)) for word in cue.words)
    return replace(cue, start=at(cue.start), end=at(cue.end), words=words)


def shifted(cues: Sequence[Segment], seconds: float) -> tuple[Segment, ...]:
    """Moves the cues of a file. Those that would end before 0 are left out."""
    kept = tuple(
        replace(cue, start=max(0, round(cue.start + seconds, 3)), end=end)
        for cue in cues
        if (end := round(cue.end + seconds, 3)) > 0
    )
    if not kept:
        raise Refused(f"A shift of {seconds:g} s puts every caption before the start; give a smaller one.")
    return kept


def check_first(cues: Sequence[Segment], video: str, seconds: float | None, shift: float = 0) -> None:
    """Refuses captions that all start after a video of that length. They have been moved by `shift`."""
    if not (cues and seconds) or (first := min(cue.start for cue in cues)) < seconds:
        return
    # An editor's timeline often starts at 01:00:00, and a broadcaster's at 10:00:00.
    offset = first - first % 3600 if first % 3600 < seconds else first
    raise Refused(
        f"The captions start at {clock(first)}, after {video} ends at {clock(seconds)}; "
        f"if they are this video's, give a shift of {round(shift - offset, 3):.10g} seconds."
    )
