"""Speech sets the length of each shot. Only a target length makes one shot's depend on another's words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from backend.errors import Refused
from backend.features.clip.request import FASTEST_PACE, NarratedClip, Shot
from backend.features.clip.speech import Speech
from backend.media.captions import shaping
from backend.media.captions.shift import moved
from backend.media.captions.transcript import Segment
from backend.models.roles.visual import FPS

# These are seconds.
BREATH = 0.25  # between a cut and the nearest word
ENDING = 0.5  # after the last word
SHORTEST_SHOT = 1.5
_SHORTEST_FLASH = 0.5  # A shot without words may shrink to this, for a target length.

_PACES = [percent / 100 for percent in range(100, round(100 * FASTEST_PACE) + 1)]


@dataclass(frozen=True)
class Scene:
    """A shot with words, and those that share them."""

    lines: list[Segment]  # timed from its own start, so that a change elsewhere leaves its captions alone
    shots: range
    sources: list[float]  # where each line starts in the narration's file; the footage's own words have none


@dataclass(frozen=True)
class Timing:
    frames: list[int]  # each shot's length
    scenes: list[Scene]
    language: str
    pace: float = 1  # The narration plays this many times as fast as it was spoken.

    @property
    def seconds(self) -> float:
        return sum(self.frames) / FPS

    def start_of(self, shot: int) -> float:
        return sum(self.frames[:shot]) / FPS

    def cues(self, style: shaping.Style) -> tuple[list[Segment], list[list[Segment]]]:
        """Returns the cues on the clip's clock and on each shot's. None lingers into the next scene."""
        whole, by_shot = [], []
        for scene in self.scenes:
            first, seconds = scene.shots.start, sum(self.frames[shot] for shot in scene.shots) / FPS
            cues = [replace(cue, end=min(cue.end, seconds)) for cue in shaping.shape(scene.lines, style)]
            whole += [moved(cue, by=self.start_of(first)) for cue in cues]
            by_shot += [
                [moved(cue, by=-sum(self.frames[first:shot]) / FPS) for cue in cues] for shot in scene.shots
            ]
        return whole, by_shot


@dataclass(frozen=True)
class _Need:
    """The frames that each shot of a scene must have, and those that it has without a target length."""

    scene: Scene
    least: int
    usual: int
    stretches: bool = True


def timing(clip: NarratedClip, speech: Speech) -> Timing:
    """Refuses words that do not fit the target length, even when they are hurried."""
    if not clip.format.length:
        needs = list(_needs(clip, speech, pace=1))
        frames = [need.usual for need in needs for _ in need.scene.shots]
        return Timing(frames, [need.scene for need in needs], speech.language)
    target = round(clip.format.length * FPS)
    for pace in _PACES:
        needs = list(_needs(clip, speech, pace))
        by_shot = [need for need in needs for _ in need.scene.shots]
        if (least := sum(need.least for need in by_shot)) <= target:
            return Timing(_fitted(by_shot, target), [need.scene for need in needs], speech.language, pace)
    raise Refused(
        f"These words and shots need {math.ceil(least / FPS)} s or more, and the length is "
        f"{clip.format.length:g} s; cut some, or give a longer length."
    )


def _needs(clip: NarratedClip, speech: Speech, pace: float) -> Iterator[_Need]:
    starts = [
        index
        for index, shot in enumerate(clip.shots)
        if not (index and clip.is_narrated)
        or speech.lines[index]
        or shot.is_pause
        or clip.plays_alone(shot)
        or clip.plays_alone(clip.shots[index - 1])
    ]
    for first, stop in pairwise([*starts, len(clip.shots)]):
        shot, shots, lines = clip.shots[first], range(first, stop), speech.lines[first]
        if clip.plays_alone(shot):
            said = speech.in_footage.get(first)
            least = min(said.end + BREATH if said else _SHORTEST_FLASH, shot.seconds)
            scene = Scene([said] if said else [], shots, [])
            yield _Need(scene, _frames(least), _frames(shot.seconds), stretches=False)
        elif not (lines or shot.is_pause or clip.is_narrated):
            yield _Need(Scene([], shots, []), _frames(_SHORTEST_FLASH), _frames(shot.seconds_without_words))
        else:
            if lines and clip.voice_over:
                placed, needed = _as_recorded(lines, pace)
            else:
                placed, needed = _spaced(shot, lines, pace)
                needed += ENDING * (stop == len(clip.shots))
            usual = _frames(max(needed / len(shots), SHORTEST_SHOT))
            least = _frames(max(needed / len(shots), _SHORTEST_FLASH))
            scene = Scene(placed, shots, [line.start for line in lines])
            yield _Need(scene, least, usual, stretches=not shot.is_pause)


def _spaced(shot: Shot, lines: Sequence[Segment], pace: float) -> tuple[list[Segment], float]:
    """Places lines that were spoken one by one. It also returns the seconds that they need."""
    now, placed = BREATH, []
    for pause, line in zip(shot.pauses, lines, strict=False):
        placed.append(moved(line, by=now + pause - line.start / pace, pace=pace))
        now = placed[-1].end
    return placed, now + shot.pauses[-1] + BREATH


def _as_recorded(lines: Sequence[Segment], pace: float) -> tuple[list[Segment], float]:
    """Adds no silence, so that a recording runs on through the cuts with its own pauses."""
    placed = [moved(line, by=-lines[0].start / pace, pace=pace) for line in lines]
    return placed, placed[-1].end


def _fitted(needs: Sequence[_Need], target: int) -> list[int]:
    """Shares spare frames evenly among the shots that stretch, or takes frames from those that can give."""
    if (spare := target - sum(need.usual for need in needs)) < 0:
        weights = [need.usual - need.least for need in needs]
    else:
        weights = [int(need.stretches) for need in needs]
    sums = list(accumulate(weights if any(weights) else [1] * len(needs), initial=0))
    edges = [spare * each // sums[-1] for each in sums]
    return [need.usual + after - before for need, (before, after) in zip(needs, pairwise(edges), strict=True)]


def _frames(seconds: float) -> int:
    return math.ceil(round(seconds * FPS, 4))
