"""Turns the pieces of one recording into timed text, in one language, on whichever models that takes."""

import asyncio
import zlib
from dataclasses import replace

from backend.catalog.model import Model
from backend.engine.clients.recognizer import HEARD, Heard, Recognizer
from backend.jobs.work import Work
from backend.media.audio import SPEECH_RATE
from backend.media.pauses import Piece
from backend.media.transcript import Segment, join_words, spread_words
from backend.requests.transcription.transcription import Transcription


class Hearing:
    def __init__(self, request: Transcription, work: Work) -> None:
        self._request, self._work = request, work
        self.language = request.language  # of the speech; empty until the first piece has told
        self._detection: asyncio.Task[Heard] | None = None

    async def hear(self, piece: Piece) -> Segment | None:
        """Call it for the pieces in order; the calls may overlap."""
        heard = await self._in_its_language(piece)
        words = heard.words or spread_words(heard.text, 0, len(piece.samples) / SPEECH_RATE)
        if not any(letter.isalnum() for letter in heard.text):
            return None
        placed = tuple(map(piece.place, words))
        return Segment(placed[0].start, placed[-1].end, join_words(placed), placed)

    async def _in_its_language(self, piece: Piece) -> Heard:
        if self.language:
            return await self._kept(piece, self.language)
        if self._detection is None:
            self._detection = self._work.spawn(self._detect(piece))
            return await self._detection
        # The CPU Whisper would idle a worker while it waited, so it guesses; a wrong guess is heard again.
        guess = await self._kept(piece, "") if self._request.model.family.runner else None
        await self._detection
        return guess if guess and guess.language == self.language else await self._kept(piece, self.language)

    async def _detect(self, piece: Piece) -> Heard:
        heard = await self._kept(piece, "")
        self.language = heard.language
        return heard

    async def _kept(self, piece: Piece, language: str) -> Heard:
        async def make() -> bytes:
            return HEARD.dump_json(await self._recognize(piece, language))

        request = self._request
        key = (piece.start, zlib.crc32(piece.samples.data), language, request.names, request.translate)
        return HEARD.validate_json(await self._work.keep(request.model, (*key, request.word_times), make))

    async def _recognize(self, piece: Piece, language: str) -> Heard:
        """The CPU Whisper does it all in one call. What a model on vLLM cannot do, the listener does."""
        request, work = self._request, self._work
        if not language and not request.model.family.runner:
            async with work.turn(request.listener, Recognizer) as listener:
                language = await listener.identify(piece.samples)
        model = request.model_for(language)
        heard = await self._transcribe(piece, model, language)
        if request.word_times and heard.text and not heard.words:
            async with work.turn(request.listener, Recognizer) as listener:
                words = await listener.align(
                    piece.samples, heard.text, language, translated=request.translate
                )
            heard = replace(heard, words=words)
        return replace(heard, language=language or heard.language)

    async def _transcribe(self, piece: Piece, model: Model, language: str) -> Heard:
        request = self._request
        async with self._work.turn(model, Recognizer) as recognizer:
            return await recognizer.transcribe(
                piece.samples,
                language=language,
                hint=request.names,
                translate=request.translate,
                word_times=request.word_times and model.family.runner is not None,
            )
