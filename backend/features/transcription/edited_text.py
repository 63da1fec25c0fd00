"""Which words a person has removed from a transcript, going by their TXT, SRT or VTT file."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from backend.errors import Refused
from backend.features.transcription.captioning import is_captions
from backend.files import read_text
from backend.media.captions.reader import read_numbered
from backend.media.transcript import Transcript, Word, ends_sentence, spread_words

_MOST_CHARACTERS = 2_000_000
_LABEL = re.compile(r"([^\W\d_][^:\n]{0,59}): ")
_RESPELLED = 70  # percent alike
_MOST_PLACES = 200  # that one word is tried in
_SLACK = 1  # seconds by which a word may lie outside its cue


@dataclass(frozen=True)
class Row:
    number: int
    text: str
    start: float = 0
    end: float = math.inf


@dataclass(frozen=True)
class _Typed:
    word: Word
    row: Row


def read_edited(path: Path) -> list[Row]:
    if is_captions(path):
        cues = read_numbered(path)
        return [
            Row(line + n, text, cue.start, cue.end)
            for line, cue in cues
            for n, text in enumerate(cue.text.split("\n"), 1)
        ]
    if len(text := read_text(path, _MOST_CHARACTERS + 1)) > _MOST_CHARACTERS:
        raise Refused(f"{path.name} is over the limit of {_MOST_CHARACTERS:,} characters; cut it in parts.")
    if not text.strip():
        raise Refused(f"{path.name} is empty, so nothing would be left; keep some words.")
    return [Row(number, line) for number, line in enumerate(text.split("\n"), 1)]


def struck_in(rows: Sequence[Row], transcript: Transcript, name: str) -> set[int]:
    """Places among the transcript's words. A word may be respelled, but one that was added is refused."""
    places, heard = [], []
    for place, word in enumerate(words := transcript.words):
        if word.bare:
            places.append(place)
            heard.append(word)
    typed = _respelled(list(_typed(rows, transcript.text)), heard, name)
    kept = {places[n] for n in _fewest_cuts(typed, heard)}
    struck, is_struck = set(), False
    for place, word in enumerate(words):
        if word.bare:  # a lone dash goes with the word before
            is_struck = place not in kept
        if is_struck:
            struck.add(place)
    return struck


def _typed(rows: Sequence[Row], heard: str) -> Iterator[_Typed]:
    said = set(re.findall(r"(\w+):", heard))
    for row in rows:
        label = _LABEL.match(text := f"{' '.join(row.text.split())} ")
        if label and len(name := label[1].split()) <= 4 and name[-1] not in said:
            text = text[label.end() :]
        yield from (_Typed(word, row) for word in spread_words(text, 0, 0) if word.bare)


def _respelled(typed: list[_Typed], heard: list[Word], name: str) -> list[_Typed]:
    """With each as it was heard, so that they are all in the transcript, in its order."""
    ours, theirs = [each.word.bare for each in typed], [word.bare for word in heard]
    remaining = iter(theirs)
    if all(word in remaining for word in ours):
        return typed
    done = passed = 0
    for same in Levenshtein.opcodes(ours, theirs).as_matching_blocks():
        for n in range(done, same.a):
            near = range(passed, min(same.b, passed + 10 * _MOST_PLACES))
            best = max(near, key=lambda at: fuzz.ratio(ours[n], theirs[at]), default=None)
            if best is None or fuzz.ratio(ours[n], theirs[best]) < _RESPELLED:
                raise Refused(
                    f"Line {typed[n].row.number} of {name} has “{typed[n].word.text[:40]}”, which was not "
                    "heard there; only remove words, and give the options that the transcript was made with."
                )
            typed[n], passed = replace(typed[n], word=heard[best]), best + 1
        done, passed = same.a + same.size, same.b + same.size
    return typed


def _fewest_cuts(typed: list[_Typed], heard: list[Word]) -> list[int]:
    """A place for each word. Where a word was said twice, its punctuation and its cue's times tell which."""
    where = defaultdict(list)
    for place, word in enumerate(heard):
        where[word.bare].append(place)
    latest = [len(heard)]
    for each in reversed(typed):
        own = where[each.word.bare]
        latest.append(own[bisect_left(own, latest[-1]) - 1])
    cut_before = [0.8 if not n or ends_sentence(heard[n - 1].text) else 1.0 for n in range(len(heard))]
    places, costs, steps = np.array([-1]), np.zeros(1), []
    for each, last in zip(typed, reversed(latest[1:]), strict=True):
        own = where[each.word.bare]
        first = bisect_right(own, places[0])
        tried = own[first : min(bisect_right(own, last), first + _MOST_PLACES)]
        gaps = np.array(tried)[:, None] - places
        jumps = np.array([cut_before[place] for place in tried])[:, None]
        options = costs + np.where(gaps > 1, jumps, np.where(gaps == 1, 0, np.inf))
        costs = options.min(axis=1) + [_misfit(each, heard[place]) for place in tried]
        steps.append((places := np.array(tried, np.int32), options.argmin(axis=1).astype(np.uint8)))
    at, path = int((costs + (places < len(heard) - 1)).argmin()), []
    for places, came_from in reversed(steps):
        path.append(int(places[at]))
        at = int(came_from[at])
    return path


def _misfit(typed: _Typed, heard: Word) -> float:
    is_in_its_cue = typed.row.start - _SLACK <= heard.start <= typed.row.end + _SLACK
    return 0.1 * (typed.word.text != heard.text) + 2 * (not is_in_its_cue)
