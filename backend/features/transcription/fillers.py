"""Ums and their like: those that a transcript holds, and those that its recognizer left out.

Whisper writes them down only after a hint that has some. That hint changes other words too, so the
recording is heard a second time, and only the fillers are taken from that.
"""

import asyncio
import re
import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from backend.features.transcription.alignment import aligned
from backend.features.transcription.decoded_sound import DecodedSound
from backend.features.transcription.recording import Recording
from backend.jobs.work import Work
from backend.media.audio.pauses import Piece, pieces
from backend.media.captions.transcript import Segment, Transcript, Word, clock, join_words, loop_in
from backend.models.roles.transcription import HEARD, WINDOW_SECONDS, TranscriptionClient

_FILLER = re.compile(r"u+h+m*|u+m+|e+r+m*|h+m+|m{2,}|e+h+m+|e+u+h+|ä+h+m*|ö+h+m*|э+м*|嗯|呃")
_WORDS_THERE = {"de": ("um", "er"), "pt": ("um",), "is": ("um", "er"), "tr": ("er",)} | dict.fromkeys(
    ("da", "fo", "nl", "nn", "no", "sv"), ("er",)
)
_HINTS = {"en": "Umm, so, uh, I was, um, thinking. Uh, well, hmm."}
_SHORTEST = 0.15  # seconds; an aligner squeezes a filler that nobody said into less
_CONTEXT = 3  # words that are aligned on each side of one


def languages_of(transcript: Transcript) -> list[str]:
    """Gives the language of each word."""
    return [cue.language or transcript.language for cue in transcript.segments for _ in cue.timed_words()]


def fillers_in(words: Sequence[Word], languages: Sequence[str]) -> Iterator[int]:
    before = ""
    for place, (word, language) in enumerate(zip(words, languages, strict=True)):
        is_word = word.bare in _WORDS_THERE.get(language, ()) or (len(word.bare) > 1 and word.text.isupper())
        # "Uh-huh" is an answer, and "35 mm" a length.
        if _FILLER.fullmatch(word.bare) and not (
            is_word or "-" in word.text.strip("-") or (word.bare == "mm" and before.isdigit())
        ):
            yield place
        before = word.bare


def written_fillers(transcript: Transcript) -> list[int]:
    return list(fillers_in(transcript.words, languages_of(transcript)))


async def unwritten_fillers(
    words: Sequence[Word], languages: Sequence[str], sound: DecodedSound, work: Work
) -> dict[int, Word]:
    """Returns each filler that `words` lack, by the number of the word that it comes before."""
    found: dict[int, Word] = {}
    if _HINTS.keys().isdisjoint(languages):
        return found
    starts, parts = [word.start for word in words], pieces(sound.blocks(), WINDOW_SECONDS)
    while piece := await asyncio.to_thread(next, parts, None):
        first, stop = bisect_left(starts, piece.start - _SHORTEST), bisect_left(starts, piece.end)
        if first == stop or (language := languages[first]) not in _HINTS:
            continue
        work.report(f"Listening for fillers, at {clock(piece.start)}", min(piece.start / words[-1].end, 1))
        hinted = await _heard_with_hint(piece, language, work)
        places = places_of_fillers(words[first:stop], hinted, language)
        timed = await _timed(hinted, places, language, sound, work)
        fillers = {places[number]: replace(word, text=word.bare + ",") for number, word in timed.items()}
        for place, filler in fillers.items():
            if await _fits(filler, first + place, words, language, sound, work):
                found[first + place] = filler
    return found


async def _timed(
    words: Sequence[Word], fillers: Collection[int], language: str, sound: DecodedSound, work: Work
) -> dict[int, Word]:
    """Aligns fillers, and leaves out those that take too little time to have been said."""
    around = (number + step for number in fillers for step in range(-_CONTEXT, _CONTEXT + 1))
    timed = await aligned(words, [language] * len(words), around, sound, work)
    return {n: word for n, word in timed.items() if n in fillers and word.end - word.start >= _SHORTEST}


async def _fits(
    filler: Word, place: int, words: Sequence[Word], language: str, sound: DecodedSound, work: Work
) -> bool:
    """Tells whether the written words leave room for a filler. If not, its sound is one of theirs."""
    before = words[max(place - _CONTEXT - 1, 0) : place]
    among = [*before, filler, *words[place : place + _CONTEXT + 1]]
    again = (await _timed(among, [len(before)], language, sound, work)).get(len(before))
    return again is not None and min(again.end, filler.end) - max(again.start, filler.start) >= _SHORTEST


def places_of_fillers(written: Sequence[Word], hinted: Sequence[Word], language: str) -> dict[int, int]:
    """Says where among the written words each new filler goes. One that has no agreed neighbour is left."""
    fillers = set(fillers_in(hinted, [language] * len(hinted))) - set(loop_in(hinted))
    known = set(fillers_in(written, [language] * len(written)))
    blocks = Levenshtein.opcodes([word.bare for word in hinted], [word.bare for word in written])
    same = {
        block.src_start + step: block.dest_start + step
        for block in blocks
        if block.tag == "equal"
        for step in range(block.src_end - block.src_start)
    }
    places = {}
    for number in sorted(fillers - same.keys()):
        before, after = same.get(number - 1), same.get(number + 1)
        if before is not None and after is not None and after > before + 1:
            continue  # The same sound was written as a word, such as "a".
        place = after if before is None else before + 1
        if place is not None and known.isdisjoint((place - 1, place)):
            places[number] = place
    return places


async def with_unwritten_fillers(
    segments: Sequence[Segment], recording: Recording, work: Work
) -> list[Segment]:
    async with work.cpu_turn("sound"):
        sound = await asyncio.to_thread(DecodedSound.of, recording, work.scratch)
    heard = Transcript("", 0, tuple(segments))
    return with_fillers(segments, await unwritten_fillers(heard.words, languages_of(heard), sound, work))


def with_fillers(segments: Sequence[Segment], fillers: dict[int, Word]) -> list[Segment]:
    """Writes fillers in before the words of those numbers. Their neighbours make room for them."""
    rows = [(n, word) for n, segment in enumerate(segments) for word in segment.words]
    own: list[list[Word]] = [[] for _ in segments]
    for place, (n, word) in enumerate(rows):
        if filler := fillers.get(place):
            own[n].append(filler)
            word = replace(word, start=max(word.start, filler.end), end=max(word.end, filler.end))
        if following := fillers.get(place + 1):
            word = replace(word, start=min(word.start, following.start), end=min(word.end, following.start))
        own[n].append(word)
    if last := fillers.get(len(rows)):
        own[-1].append(last)
    return [
        replace(segment, start=words[0].start, end=words[-1].end, text=join_words(words), words=tuple(words))
        for segment, words in zip(segments, own, strict=True)
    ]


async def _heard_with_hint(piece: Piece, language: str, work: Work) -> list[Word]:
    model, hint = work.registry.aligner(), _HINTS[language]

    async def make() -> bytes:
        async with work.turn(model, TranscriptionClient) as recognizer:
            heard = await recognizer.transcribe(piece.samples, language=language, hint=hint, word_times=True)
        return HEARD.dump_json(heard)

    heard = HEARD.validate_json(await work.keep(model, (zlib.crc32(piece.samples.data), hint), make))
    return list(piece.placed(heard.words))
