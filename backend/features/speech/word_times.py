"""When each word of the script is said within its take."""

import asyncio
from collections import deque
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice

from pydantic import TypeAdapter

from backend.features.speech.listening import GAP, fits_with, joined
from backend.features.speech.request import SpeechRequest
from backend.features.speech.sentences import expected_seconds
from backend.features.speech.synthesizer import Take
from backend.jobs.work import Work
from backend.media.audio.pauses import pieces
from backend.media.captions.transcript import Word, spread_words
from backend.models.roles.transcription import WINDOW_SECONDS, TranscriptionClient

Words = tuple[Word, ...]

_WORDS = TypeAdapter(Words)


def estimated_words(take: Take) -> Words:
    """Shares the take's time out by how long each word should take. It needs no model."""
    words = _script_words(take)
    edges = list(accumulate((expected_seconds(f"{word.text} ") for word in words), initial=0.0))
    times = [round(take.seconds * edge / edges[-1], 3) for edge in edges]
    return tuple(replace(word, start=times[n], end=times[n + 1]) for n, word in enumerate(words))


async def measured_words(takes: list[Take], request: SpeechRequest, work: Work) -> dict[str, Words]:
    """Has the aligner time the script's own words, and returns them by each take's key."""
    aligner, measured = work.registry.aligner(), dict[str, Words]()
    alignable = [take for take in takes if not take.flaw and fits_with([], take)]
    unaligned = deque(take for take in alignable if not work.kept_at(aligner, (take.key, "words")).exists())

    async def measure(take: Take) -> bytes:
        while take.key not in measured:
            measured.update(await _align(_next_window(unaligned, request), request, work))
        return _WORDS.dump_json(measured[take.key])

    found = {take.key: estimated_words(take) for take in takes}
    for take in alignable:
        kept = await work.keep(aligner, (take.key, "words"), partial(measure, take))
        found[take.key] = _WORDS.validate_json(kept)
    return found


def _next_window(waiting: deque[Take], request: SpeechRequest) -> list[Take]:
    """Takes the first take out, and as many after it as can be heard with it."""
    window = [waiting.popleft()]
    language = request.language(window[0].passage)
    while waiting and fits_with(window, waiting[0]) and request.language(waiting[0].passage) == language:
        window.append(waiting.popleft())
    return window


async def _align(takes: list[Take], request: SpeechRequest, work: Work) -> dict[str, Words]:
    found_speech = await asyncio.to_thread(lambda: list(pieces([joined(takes)], WINDOW_SECONDS)))
    text = " ".join(word.text for take in takes for word in _script_words(take))
    timed: tuple[Word, ...] = ()
    if len(found_speech) == 1:
        (piece,) = found_speech
        async with work.turn(work.registry.aligner(), TranscriptionClient) as recognizer:
            aligned = await recognizer.align(piece.samples, text, request.language(takes[0].passage))
        # Otherwise a word would start with the pause before it.
        timed = piece.placed(aligned.words)
    if len(timed) != len(text.split()):
        return {take.key: estimated_words(take) for take in takes}
    found, times, start = {}, iter(timed), GAP
    for take in takes:
        words = _script_words(take)
        pairs = zip(words, islice(times, len(words)), strict=True)
        found[take.key] = tuple(_moved(word, heard, start, take.seconds) for word, heard in pairs)
        start += take.seconds + GAP
    return found


def _moved(word: Word, heard: Word, origin: float, seconds: float) -> Word:
    start, end = (round(min(max(time - origin, 0), seconds), 3) for time in (heard.start, heard.end))
    return replace(word, start=start, end=end)


def _script_words(take: Take) -> Words:
    return tuple(word for line in take.passage for word in spread_words(line.text, 0, 0))
