"""Groups timed words into cues that are easy to read."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from backend.media.captions.transcript import Segment, Word, clock, ends_clause, ends_sentence, join_words

_LONG_PAUSE = 1.5  # no cue stays up across one
_LINGER = 0.4  # a cue stays this long after its last word, where there is room


@dataclass(frozen=True)
class Style:
    label: str
    width: int  # characters in a line
    lines: int
    shortest: float  # seconds
    longest: float
    fastest: int  # characters a second that people can read


STYLES = {
    "standard": Style("Standard: two lines of 42", width=42, lines=2, shortest=1, longest=7, fastest=21),
    "social": Style("Social: a few words", width=24, lines=1, shortest=0.5, longest=3, fastest=25),
    "cjk": Style("CJK: two lines of 16", width=16, lines=2, shortest=1, longest=7, fastest=11),
}


def style_for(language: str, chosen: str = "") -> Style:
    return STYLES[chosen or ("cjk" if language in ("zh", "yue", "ja", "ko") else "standard")]


def shape(turns: Iterable[Segment], style: Style | None = None) -> tuple[Segment, ...]:
    """Makes cues in order and without overlap. None spans two turns, so give one turn for each speaker's
    line.

    Without a style, each turn has its language's.
    """
    cues, speaker = list[Segment](), ""
    for turn in turns:
        name = f"{turn.speaker}: " if turn.speaker not in (speaker, "") else ""
        cues += _cues(turn, name, style or style_for(turn.language))
        speaker = turn.speaker
    return tuple(_timed(cues, style))


def _cues(turn: Segment, name: str, style: Style) -> Iterator[Segment]:
    """Yields a turn's cues. The first leaves room for the `name` that will be written before it."""
    words = turn.timed_words()
    padded = [replace(word, text=name + word.text) for word in words[:1]] + list(words[1:])
    at = 0
    for group in (group for run in _runs(padded) for group in _groups(run, style)):
        text, own = wrap(group, style)[0 if at else len(name) :], words[at : at + len(group)]
        yield replace(turn, start=own[0].start, end=own[-1].end, text=text, words=own)
        at += len(group)


def reading_warning(cues: Sequence[Segment], style: Style) -> str | None:
    hurried = [cue for cue in cues if len(cue.one_line) > style.fastest * (cue.end - cue.start + 0.01)]
    if not hurried:
        return None
    return (
        f"Reading speed is over {style.fastest} characters a second in {len(hurried)} of {len(cues)} "
        f"captions, first at {clock(hurried[0].start)}; shorten their text if viewers must keep up."
    )


def overlap_warning(cues: Sequence[Segment]) -> str | None:
    """Warns of overlaps without refusing, since two people who speak at once may each have a caption."""
    starts = [after.start for before, after in pairwise(cues) if after.start < before.end]
    if not starts:
        return None
    return f"Captions overlap, first at {clock(starts[0])}; correct their times unless that is meant."


def _runs(words: Iterable[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run and word.start - run[-1].end > _LONG_PAUSE:
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _groups(words: list[Word], style: Style) -> list[list[Word]]:
    """Finds the cheapest way to break a run of words, as a typesetter breaks a paragraph."""
    reach = _reach(words, style)
    costs, starts = [0.0], [0]
    for end in range(1, len(words) + 1):
        options = []
        for start in range(end - 1, -1, -1):
            seconds = words[end - 1].end - words[start].start
            alone = end - start == 1
            if not alone and (seconds > style.longest or end > reach[start]):
                break
            options.append((costs[start] + 1 + 3 * alone + 4 * max(0, style.shortest - seconds), start))
        cost, start = min(options)
        costs.append(cost + (_break_cost(words[end - 1], words[end]) if end < len(words) else 0))
        starts.append(start)
    cuts = [len(words)]
    while cuts[-1]:
        cuts.append(starts[cuts[-1]])
    return [words[start:end] for start, end in pairwise(reversed(cuts))]


def _reach(words: list[Word], style: Style) -> list[int]:
    """Finds, for each word, where a cue that begins with it is full."""
    edges = list(accumulate((len(word.text) + (not word.joined) for word in words), initial=0))
    line_ends = [
        bisect_right(edges, edges[n] + (not word.joined) + style.width) - 1 for n, word in enumerate(words)
    ] + [len(words)]
    reach = list(range(len(words)))
    for _ in range(style.lines):
        reach = [line_ends[n] for n in reach]
    return reach


def _break_cost(before: Word, after: Word) -> float:
    """Is negative after a sentence, so that each gets its own cue unless it would flash by."""
    if ends_sentence(before.text):
        return -1.5
    if ends_clause(before.text):
        return 0
    if after.start - before.end > 0.25:
        return 0.7
    # Short words are mostly articles and prepositions, which belong with what follows.
    return 2 + 0.6 * (len(before.text) <= 3) - 0.3 * (len(after.text) <= 3)


def wrap(words: list[Word], style: Style) -> str:
    text = join_words(words)
    if len(text) <= style.width or len(words) == 1:
        return text

    def cost(n: int) -> float:
        top, bottom = len(join_words(words[:n])), len(join_words(words[n:]))
        if max(top, bottom) > style.width:
            return math.inf
        return 3 * abs(top - bottom) / style.width + _break_cost(words[n - 1], words[n])

    n = min(range(1, len(words)), key=cost)
    return f"{join_words(words[:n])}\n{join_words(words[n:])}"


def _timed(cues: list[Segment], chosen: Style | None) -> Iterator[Segment]:
    """Gives each cue its time to be read, out of the pauses around it."""
    free_from = 0.0
    for n, cue in enumerate(cues):
        style = chosen or style_for(cue.language)
        next_start = cues[n + 1].start if n + 1 < len(cues) else math.inf
        start = max(cue.start, free_from)
        needed = max(style.shortest, len(cue.text) / style.fastest)
        end = min(max(cue.end + _LINGER, start + needed), start + style.longest, next_start)
        start = max(min(start, end - style.shortest), free_from)
        free_from = round(max(end, start + 0.1), 3)
        yield replace(cue, start=round(start, 3), end=free_from)
