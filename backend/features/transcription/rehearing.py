"""Has a better model hear the doubtful passages of a transcript again, and says which words change."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar, TypeAlias

import numpy as np
from pydantic import TypeAdapter
from rapidfuzz.distance import Levenshtein

from backend.features.tasks import task
from backend.features.transcription.recognition import Recognition
from backend.features.transcription.recording import Decoder, Recording
from backend.features.transcription.request import Transcription
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio.pauses import Piece, pieces
from backend.media.audio.samples import SPEECH_RATE, Samples
from backend.media.captions.transcript import Segment, Word, join_words
from backend.models.roles.transcription import WINDOW_SECONDS

# What takes the place of each word that changes, by its number. Nothing does, if the word was never said.
Revision: TypeAlias = dict[int, tuple[Word, ...]]

REVISION = TypeAdapter(Revision)
DOUBT = 0.4  # A word of less confidence is doubtful. assets/js/text-view.js marks the same ones.
_LEAST_CONTEXT, _MOST_CONTEXT = 3, 8  # words on each side of a doubtful one
_MARGIN = 0.3  # seconds of a pause that are heard with the passage beside it
_FULL_STOPS = tuple(".?!。？！")


@dataclass(frozen=True)
class Rehearing:
    """Its result's text holds a `Revision` of the words."""

    kind: ClassVar = "Rehearing"
    transcription: Transcription  # of one recording, by the better model
    words: tuple[Word, ...]
    languages: tuple[str, ...]
    settled: frozenset[int] = frozenset()  # the numbers of the words that a person has corrected or struck

    @property
    def title(self) -> str:
        return f"Doubtful passages of {self.transcription.title}"


@task
async def rehear(request: Rehearing, work: Work) -> Result:
    return Result(text=REVISION.dump_json(await _revision(request, work)).decode())


async def with_doubts_reheard(
    segments: Sequence[Segment], recording: Recording, request: Transcription, work: Work
) -> list[Segment]:
    assert request.second_model
    rows = [(n, word) for n, segment in enumerate(segments) for word in segment.words]
    again = replace(request, recordings=(recording,), model=request.second_model)
    languages = tuple(segments[n].language for n, _ in rows)
    revision = await _revision(Rehearing(again, tuple(word for _, word in rows), languages), work)
    own: list[list[Word]] = [[] for _ in segments]
    for number, (n, word) in enumerate(rows):
        own[n] += revision.get(number, [word])
    return [
        replace(segment, start=words[0].start, end=words[-1].end, text=join_words(words), words=tuple(words))
        for segment, words in zip(segments, own, strict=True)
        if words
    ]


async def _revision(request: Rehearing, work: Work) -> Revision:
    words, passages = request.words, doubtful_passages(request.words, request.languages, request.settled)
    revision: Revision = {}
    for language in dict.fromkeys(request.languages[passage.start] for passage in passages):
        own = [passage for passage in passages if request.languages[passage.start] == language]
        spans = [_span(words, passage) for passage in own]
        heard = await _heard_within(spans, language, request.transcription, work)
        middles = [(word.start + word.end) / 2 for word in heard]
        for passage, (start, end) in zip(own, spans, strict=True):
            again = heard[bisect_left(middles, start) : bisect_left(middles, end)]
            revision |= revised(words, passage, again, request.settled)
    return revision


async def _heard_within(
    spans: Sequence[tuple[float, float]], language: str, request: Transcription, work: Work
) -> list[Word]:
    """Silences all else, so that the passages are packed into the model's windows as any speech is."""
    recording = request.recordings[0]
    decoder, recognition = Decoder(recording, work.settings), Recognition(request, recording, work)
    edges = np.ravel(spans) * SPEECH_RATE

    def silenced(blocks: Iterable[Samples]) -> Iterator[Samples]:
        first = 0
        for block in blocks:
            is_within = np.searchsorted(edges, np.arange(first, first + len(block)), "right") % 2 == 1
            yield block * is_within
            first += len(block)

    async def hear(piece: Piece) -> tuple[Word, ...]:
        return await recognition.words(piece, language)

    heard: list[Word] = []
    work.report("Hearing the doubtful passages again", 0)
    with decoder.cut_by(lambda blocks: pieces(silenced(blocks), WINDOW_SECONDS)) as parts:
        async for words in work.each(parts, hear, request.model):
            heard += words
            done = bisect_left(spans, (heard[-1].end, 0)) if heard else 0
            work.report(f"Heard {done} of {len(spans)} doubtful passages again", done / len(spans))
    return heard


def doubtful_passages(
    words: Sequence[Word], languages: Sequence[str], settled: Collection[int]
) -> list[range]:
    """Finds the doubtful words, each with its context up to a sentence's end or the longest pause."""

    def breadth(seam: int) -> float:
        if seam in (0, len(words)) or languages[seam - 1] != languages[seam]:
            return np.inf
        return words[seam].start - words[seam - 1].end + words[seam - 1].text.endswith(_FULL_STOPS)

    def edge(nearest: int, direction: int) -> int:
        seams = []
        for distance in range(_MOST_CONTEXT + 1):
            if breadth(seam := nearest + direction * distance) == np.inf:
                return seam
            seams.append(seam)
        return max(seams[_LEAST_CONTEXT:], key=breadth)

    passages: list[range] = []
    for number, word in enumerate(words):
        if word.confidence < DOUBT and number not in settled:
            start, stop = edge(number, -1), edge(number + 1, 1)
            while (
                passages and start <= passages[-1].stop and languages[passages[-1].start] == languages[number]
            ):
                earlier = passages.pop()
                start, stop = min(start, earlier.start), max(stop, earlier.stop)
            passages.append(range(start, stop))
    return passages


def _span(words: Sequence[Word], passage: range) -> tuple[float, float]:
    start, end = words[passage.start].start, words[passage.stop - 1].end
    before = (words[passage.start - 1].end + start) / 2 if passage.start else 0
    after = (end + words[passage.stop].start) / 2 if passage.stop < len(words) else np.inf
    return max(start - _MARGIN, before), min(end + _MARGIN, after)


def revised(
    words: Sequence[Word], passage: range, again: Sequence[Word], settled: Collection[int]
) -> Revision:
    """Compares a passage with its second hearing. A difference that touches a settled word is left alone."""
    revision: Revision = {}
    blocks = Levenshtein.opcodes([words[n].bare for n in passage], [word.bare for word in again])
    for is_same, run in groupby(blocks, lambda block: block.tag == "equal"):
        same_kind = list(run)
        old = passage[same_kind[0].src_start : same_kind[-1].src_end]
        new = again[same_kind[0].dest_start : same_kind[-1].dest_end]
        if is_same:
            for n, word in zip(old, new, strict=True):
                if n not in settled and words[n].confidence < DOUBT <= word.confidence:
                    revision.setdefault(n, (words[n],))
                    *before, own = revision[n]
                    revision[n] = (*before, replace(own, confidence=word.confidence))
            continue
        touched = old or range(old.start - 1, old.start + 1)
        # The cut may have gone through the word at a passage's edge.
        is_at_edge = old.start == passage.start or old.stop == passage.stop
        is_doubted = any(words[n].confidence < DOUBT for n in old)
        if any(n in settled for n in touched) or (is_at_edge and not is_doubted) or not again:
            continue
        if old:
            revision |= _shared_out(words, old, new)
        else:
            revision |= _with_added(words, old.start, new, revision)
    return revision


def _shared_out(words: Sequence[Word], old: range, new: Sequence[Word]) -> Revision:
    """Puts new words in the place of old ones. They keep within those words' time, so no neighbour moves."""
    if len(old) == len(new):
        pairs = zip(old, new, strict=True)
        return {n: (replace(word, start=words[n].start, end=words[n].end),) for n, word in pairs}
    shares: Revision = dict.fromkeys(old, ())
    for word in _within(new, words[old[0]].start, words[old[-1]].end):
        shares[max(n for n in old if words[n].start <= word.start or n == old[0])] += (word,)
    return shares


def _with_added(
    words: Sequence[Word], place: int, new: Sequence[Word], revision: Mapping[int, tuple[Word, ...]]
) -> Revision:
    """Gives words that had been missed to the neighbour that they are nearer to, which makes room."""
    before, after = revision.get(place - 1, words[place - 1 : place])[-1], words[place]
    if new[0].start - before.end <= after.start - new[-1].end:
        added = _within(new, (before.start + before.end) / 2, after.start)
        kept = revision.get(place - 1, ())[:-1]
        return {place - 1: (*kept, replace(before, end=min(before.end, added[0].start)), *added)}
    added = _within(new, before.end, (after.start + after.end) / 2)
    return {place: (*added, replace(after, start=max(after.start, added[-1].end)))}


def _within(words: Sequence[Word], start: float, end: float) -> list[Word]:
    return [
        replace(word, start=min(max(word.start, start), end), end=min(max(word.end, start), end))
        for word in words
    ]
