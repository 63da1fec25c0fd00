"""Turns the pieces of one recording into timed text, each passage in its own language."""

import asyncio
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count

from backend.features.transcription.languages import SURE, Languages
from backend.features.transcription.quality import Qualities
from backend.features.transcription.recording import Decoder, Recording
from backend.features.transcription.request import Transcription
from backend.jobs.work import Work
from backend.media.audio.pauses import Piece, pieces
from backend.media.captions.transcript import Segment, Word, join_words, loop_in, spread_words
from backend.models.roles.transcription import HEARD, WINDOW_SECONDS, Heard, TranscriptionClient

STUCK = -1  # the confidence of words that still repeat themselves at the second try
_SHORTEST_HALF = 2  # seconds
_PLAUSIBLE = 0.05  # the chance of a language


class Stopwatch:
    """Adds up the speech that a model is given, and the time in which it has any."""

    def __init__(self) -> None:
        self.spoken = self.worked = self._began = 0.0
        self._running = 0

    @contextmanager
    def timing(self, piece: Piece) -> Iterator[None]:
        if not self._running:
            self._began = time.monotonic()
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            if not self._running:
                self.worked += time.monotonic() - self._began
        self.spoken += piece.seconds


class Recognition:
    def __init__(self, request: Transcription, recording: Recording, work: Work) -> None:
        self._request, self._recording, self._work = request, recording, work
        self._languages = Languages(work, request.model, request.language)
        self._language = request.language  # the latest speech's; empty until the first piece is heard
        self._detection: asyncio.Task[Heard] | None = None
        self._numbers, self._first_is_done = count(), asyncio.Event()
        self._stopwatch = Stopwatch()

    async def hear(self, piece: Piece) -> list[Segment]:
        """Returns a segment for each language spoken. Call it in the pieces' order; the calls may overlap."""
        number = next(self._numbers)
        # Somebody is waiting for the first text, and on a CPU a third piece would take its core.
        if number > 1 and self._request.model.pool == "host":
            await self._first_is_done.wait()
        try:
            return await self._segments(piece)
        finally:
            if number == 0:
                self._first_is_done.set()

    async def remember_speed(self) -> None:
        qualities, watch = Qualities(self._work.registry, self._language), self._stopwatch
        await asyncio.to_thread(qualities.record, self._request.model, watch.spoken, watch.worked)

    async def _segments(self, piece: Piece) -> list[Segment]:
        request = self._request
        heard = None if self._language else await self._while_detecting(piece)
        usual = self._language
        times_words = request.word_times or request.model.family.times_words
        if times_words and self._fits(piece, usual) and (heard is None or heard.language != usual):
            heard = await self._kept(piece, usual)
        parts = [(piece, usual)]
        if times_words or not request.language:  # otherwise no model on the CPU is needed at all
            # A translation's words say nothing of the language that they came from.
            tells = heard and heard.language == usual and not request.translate
            parts = await self._languages.divided(piece, usual, heard if tells else None)
        if parts[-1][1] != usual:
            self._language = parts[-1][1]
        segments = []
        for part, language in parts:
            if words := await self.words(part, language, heard if len(parts) == 1 else None):
                segments.append(
                    Segment(words[0].start, words[-1].end, join_words(words), words, language=language)
                )
        return segments

    async def words(
        self, piece: Piece, language: str, heard: Heard | None = None, is_retry: bool = False
    ) -> tuple[Word, ...]:
        """Returns the piece's words, timed on the clock of whatever it was cut from."""
        if not self._fits(piece, language):
            return await self._in_parts(piece, language, self._longest(language), is_retry)
        if heard is None or heard.language != language:
            heard = await self._kept(piece, language)
        if not any(letter.isalnum() for letter in heard.text):
            return ()
        if parts := not self._request.translate and piece.around_a_skip(heard.words):
            return tuple(
                [word for part in parts for word in await self.words(part, language, None, is_retry)]
            )
        words = piece.placed(heard.words or spread_words(heard.text, 0, piece.seconds))
        if loop := loop_in(words):
            if not is_retry and piece.seconds > 2 * _SHORTEST_HALF:
                return await self._in_parts(piece, language, 0.7 * piece.seconds, is_retry=True)
            words = tuple(
                replace(word, confidence=STUCK) if n in loop else word for n, word in enumerate(words)
            )
        rest = piece.unheard(heard.words)
        return words + await self.words(rest, language, is_retry=is_retry) if rest else words

    async def _in_parts(
        self, piece: Piece, language: str, longest: float, is_retry: bool
    ) -> tuple[Word, ...]:
        parts = await asyncio.to_thread(lambda: list(pieces([piece.samples], longest)))
        return piece.placed(
            [word for part in parts for word in await self.words(part, language, None, is_retry)]
        )

    def _longest(self, language: str) -> int:
        model = self._request.model_for(language, self._work.registry)
        return model.family.longest_piece("en" if self._request.translate else language)

    def _fits(self, piece: Piece, language: str) -> bool:
        return piece.seconds <= self._longest(language)

    async def _while_detecting(self, piece: Piece) -> Heard | None:
        """Returns once a language is known, with whatever was heard of this piece in the meantime."""
        if self._detection is None:
            self._detection = self._work.spawn(self._detect(piece))
            return await self._detection
        # Rather than idle, a model that tells languages guesses; a wrong guess is heard again.
        guess = await self._kept(piece, "") if self._request.model.family.times_words else None
        await self._detection
        return guess

    async def _detect(self, piece: Piece) -> Heard:
        heard = await self._kept(piece, "")
        if heard.confidence < SURE and (self._recording.seconds or 0) > WINDOW_SECONDS > 2 * piece.seconds:
            heard = await self._reconsidered(piece, heard)
        self._language = heard.language
        return heard

    async def _reconsidered(self, piece: Piece, heard: Heard) -> Heard:
        """Settles a doubt about a short first piece by a whole window, since its language sets the rest's."""
        decoder = Decoder(self._recording, self._work.settings)
        with decoder.cut_by(partial(pieces, longest=WINDOW_SECONDS)) as parts:
            wider = await self._languages.of((await anext(parts, piece)).samples)
        if wider.language == heard.language or wider.confidence <= heard.confidence:
            return heard
        again = await self._kept(piece, wider.language)
        # Otherwise the recording does open in another language.
        return again if again.confidence >= _PLAUSIBLE else heard

    async def _kept(self, piece: Piece, language: str) -> Heard:
        async def make() -> bytes:
            return HEARD.dump_json(await self._recognize(piece, language))

        request = self._request
        asked = language, request.names, request.translate, request.word_times, request.sampling
        key = piece.start, zlib.crc32(piece.samples.data), asked
        return HEARD.validate_json(await self._work.keep(request.model, key, make))

    async def _recognize(self, piece: Piece, language: str) -> Heard:
        """Transcribes a piece, and has the aligner time the words if the model does not."""
        request, work = self._request, self._work
        if not language and not request.model.family.times_words:
            language = (await self._languages.of(piece.samples)).language
        heard = await self._transcribe(piece, language)
        if request.word_times and heard.text and not heard.words:
            async with work.turn(work.registry.aligner(), TranscriptionClient) as aligner:
                heard = await aligner.align(piece.samples, heard.text, language, translated=request.translate)
        return replace(heard, language=language or heard.language)

    async def _transcribe(self, piece: Piece, language: str) -> Heard:
        request = self._request
        model = request.model_for(language, self._work.registry)
        async with self._work.turn(model, TranscriptionClient) as recognizer:
            with self._stopwatch.timing(piece):
                return await recognizer.transcribe(
                    piece.samples,
                    language=language,
                    hint=request.names,
                    translate=request.translate,
                    # Word times cost little, and show where the model has stopped short.
                    word_times=model.family.times_words,
                    sampling=dict(request.sampling),
                )
