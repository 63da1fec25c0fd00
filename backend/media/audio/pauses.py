"""Finds the speech in 16 kHz sound and cuts it, at pauses, into pieces that a recognizer takes whole."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backend.media.audio.samples import SPEECH_RATE, Samples
from backend.media.audio.voice_activity import FRAME, VoiceActivity
from backend.media.captions.transcript import Word, ends_clause

_FRAME_SECONDS = FRAME / SPEECH_RATE
_SPEECH_BEGINS, _SPEECH_ENDS = 0.5, 0.3  # chances; between the two, nothing changes
# These are counted in frames.
_MARGIN = 12  # kept on each side of speech, so a pause shrinks to 0.8 s at most
_SHORTEST_SPEECH = 4  # a piece with less is a click
_SHORTEST_PAUSE = 6  # a word may span a shorter one
_CUT_SURROUNDINGS = 17
_WORD_SLACK = 16  # a word may sound this long after the end that a recognizer gives it
_SHORTEST_UNHEARD = 25
_SHORTEST_PASSAGE = 50
_SHORTEST_WORD = 2
_LONGEST_WORD = 35  # A word may last this long, plus some for each letter.


class _Frame(NamedTuple):
    number: int  # its place in the recording
    samples: Samples
    chance: float
    is_speech: bool


@dataclass(frozen=True, eq=False)
class Piece:
    """Speech with its long pauses taken out. It knows where in the recording each moment came from."""

    samples: Samples
    numbers: NDArray[np.int64]  # each frame's number in the recording
    phrases: tuple[tuple[int, int], ...]  # the runs of speech, as ranges of this piece's frames

    @property
    def seconds(self) -> float:
        return len(self.samples) / SPEECH_RATE

    @property
    def start(self) -> float:
        return self._time(self.phrases[0][0])

    @property
    def end(self) -> float:
        return self._time(self.phrases[-1][1])

    def placed(self, words: Sequence[Word]) -> tuple[Word, ...]:
        """Moves words from this piece's clock to the recording's, and off any pause that they were given."""
        follows_break = [False, *(ends_clause(word.text) for word in words)]
        return tuple(map(self._place, words, follows_break))

    def _place(self, word: Word, follows_break: bool) -> Word:
        start, end = word.start / _FRAME_SECONDS, word.end / _FRAME_SECONDS

        def overlap(phrase: tuple[int, int]) -> float:
            return min(end, phrase[1]) - max(start, phrase[0])

        first, last = max(self.phrases, key=overlap)
        if follows_break and not ends_clause(word.text):
            # The pause belongs at the punctuation, even if the word before was given too early an end.
            later = (each for each in self.phrases if each[0] > first and overlap(each) >= _SHORTEST_WORD)
            first, last = next(later, (first, last))
        start, end = (min(max(frame, first), last) for frame in (start, end))
        return replace(word, start=self._time(start), end=self._time(end))

    def unheard(self, words: Sequence[Word]) -> "Piece | None":
        """Returns the speech after the last word, if any, since Whisper may stop after any sentence."""
        cut = int(words[-1].end / _FRAME_SECONDS) if words else 0
        if cut < _WORD_SLACK:  # hearing nearly the same piece again might never end
            return None
        cut = max([cut, *(end for _, end in self.phrases if end <= cut + _WORD_SLACK)])
        rest = tuple((max(start - cut, 0), end - cut) for start, end in self.phrases if end > cut)
        if sum(end - start for start, end in rest) < _SHORTEST_UNHEARD:
            return None
        return Piece(self.samples[cut * FRAME :], self.numbers[cut:], rest)

    def around_a_skip(self, words: Sequence[Word]) -> "list[Piece]":
        """Finds a phrase that Whisper skipped, which shows as a word stretched across it.

        Returns that phrase and what is on each side of it, to be heard apart, or nothing if there is none.
        """
        for word in words if len(self.phrases) > 1 else ():
            start, end = word.start / _FRAME_SECONDS, word.end / _FRAME_SECONDS
            longest = _LONGEST_WORD + 3 * len(word.text) + 15 * sum(map(str.isdigit, word.text))
            for n, (first, last) in enumerate(self.phrases):
                if min(end, last) - max(start, first) > longest:
                    seams = list(pairwise(self.phrases))[max(n - 1, 0) : n + 1]
                    cuts = [0, *((before[1] + after[0]) // 2 for before, after in seams), len(self.numbers)]
                    return [self.part(range(*ends)) for ends in pairwise(cuts)]
        return []

    def passages(self) -> list[range]:
        """Cuts its frames at the quietest places into 1.6 to 4 s, which is enough to tell a language."""
        loudness = np.log(self.samples.reshape(-1, FRAME).std(axis=1) + 1e-4)
        for start, end in self.phrases:
            loudness[start:end] += 1
        around = np.convolve(np.pad(loudness, 3, "edge"), np.hanning(9)[1:-1], "valid")

        def divided(start: int, stop: int) -> list[range]:
            if stop - start <= 2.5 * _SHORTEST_PASSAGE:
                return [range(start, stop)]
            cut = (
                start
                + _SHORTEST_PASSAGE
                + int(around[start + _SHORTEST_PASSAGE : stop - _SHORTEST_PASSAGE].argmin())
            )
            return divided(start, cut) + divided(cut, stop)

        return divided(0, len(loudness))

    def part(self, frames: range) -> "Piece":
        first, last = frames.start, frames.stop
        phrases = (
            (max(a, first) - first, min(b, last) - first) for a, b in self.phrases if a < last and b > first
        )
        return Piece(self.samples[first * FRAME : last * FRAME], self.numbers[first:last], tuple(phrases))

    def own_time(self, seconds: float) -> float:
        """Converts a time from the recording's clock to this piece's."""
        return (
            float(np.interp(seconds / _FRAME_SECONDS, self.numbers, np.arange(len(self.numbers))))
            * _FRAME_SECONDS
        )

    def _time(self, frame: float) -> float:
        return round(float(np.interp(frame, np.arange(len(self.numbers)), self.numbers)) * _FRAME_SECONDS, 3)


def pieces(blocks: Iterable[Samples], longest: float, first: float | None = None) -> Iterator[Piece]:
    """Yields disjoint pieces of at most `longest` seconds. A shorter `first` brings text sooner."""
    held: list[_Frame] = []
    limit = int((first or longest) / _FRAME_SECONDS)
    for frame in _near_speech(_frames(blocks)):
        held.append(frame)
        if len(held) > limit:
            cut = _best_cut(held)
            yield from _piece(held[:cut])
            held, limit = held[cut:], int(longest / _FRAME_SECONDS)
    yield from _piece(held)


def speech_spans(*blocks: Samples) -> list[tuple[float, float]]:
    phrases = _phrases(list(_frames(blocks)))
    return [(start * _FRAME_SECONDS, end * _FRAME_SECONDS) for start, end in phrases]


def speech_frames(blocks: Iterable[Samples]) -> NDArray[np.bool_]:
    """Tells for each frame whether someone speaks. It keeps no samples, so the sound may be of any length."""
    return np.fromiter((frame.is_speech for frame in _frames(blocks)), bool)


def _frames(blocks: Iterable[Samples]) -> Iterator[_Frame]:
    activity, number, is_speech = VoiceActivity(), 0, False
    for rows in _in_rows(blocks):
        for samples, chance in zip(rows, activity.chances(rows).tolist(), strict=True):
            is_speech = chance >= (_SPEECH_ENDS if is_speech else _SPEECH_BEGINS)
            yield _Frame(number, samples, chance, is_speech)
            number += 1


def _in_rows(blocks: Iterable[Samples]) -> Iterator[Samples]:
    rest = np.zeros(0, np.float32)
    for block in blocks:
        joined = np.concatenate([rest, block])
        whole = len(joined) - len(joined) % FRAME
        rest = joined[whole:]
        if whole:
            yield joined[:whole].reshape(-1, FRAME)
    if len(rest):
        yield np.pad(rest, (0, FRAME - len(rest))).reshape(1, FRAME)


def _near_speech(frames: Iterable[_Frame]) -> Iterator[_Frame]:
    waiting: deque[_Frame] = deque(maxlen=_MARGIN)
    keep_until = -1
    for frame in frames:
        if frame.is_speech:
            yield from waiting
            waiting.clear()
            keep_until = frame.number + _MARGIN
        if frame.number <= keep_until:
            yield frame
        else:
            waiting.append(frame)


def _best_cut(frames: list[_Frame]) -> int:
    """Finds the middle of the longest late pause or, in unbroken speech, the quietest moment."""
    chances = np.array([frame.chance for frame in frames])
    loudness = np.array([frame.samples.std() for frame in frames])
    busy = chances + 0.2 * loudness / (loudness.max() or 1)
    window = np.hanning(_CUT_SURROUNDINGS)
    around = np.convolve(np.pad(busy, len(window) // 2, constant_values=1), window / window.sum(), "valid")
    # A recognizer takes as long over a short piece as a full one, so an early cut has its price.
    cost = around + np.linspace(1.5, 0, len(frames))
    earliest = len(frames) // 2
    return earliest + int(cost[earliest:].argmin())


def _piece(frames: list[_Frame]) -> Iterator[Piece]:
    if sum(frame.is_speech for frame in frames) >= _SHORTEST_SPEECH:
        samples = np.concatenate([frame.samples for frame in frames])
        yield Piece(samples, np.array([frame.number for frame in frames]), _phrases(frames))


def _phrases(frames: list[_Frame]) -> tuple[tuple[int, int], ...]:
    phrases: list[tuple[int, int]] = []
    start = 0
    for is_speech, run in groupby(frame.is_speech for frame in frames):
        end = start + len(list(run))
        if is_speech:
            goes_on = phrases and start - phrases[-1][1] < _SHORTEST_PAUSE
            phrases.append((phrases.pop()[0] if goes_on else start, end))
        start = end
    return tuple(phrases)
