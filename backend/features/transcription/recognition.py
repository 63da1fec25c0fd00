"""Turns the pieces of one recording into timed text, in one language, on whichever models that takes."""

import asyncio
import zlib
from dataclasses import replace

from backend.features.transcription.request import Transcription
from backend.jobs.work import Work
from backend.media.pauses import Piece, pieces
from backend.media.transcript import Segment, Word, join_words, spread_words
from backend.models.roles.transcription import HEARD, Heard, TranscriptionClient


class Recognition:
    def __init__(self, request: Transcription, work: Work) -> None:
        self._request, self._work = request, work
        self.language = request.language  # of the speech; empty until the first piece has told
        self._detection: asyncio.Task[Heard] | None = None

    async def hear(self, piece: Piece) -> Segment | None:
        """Call it for the pieces in order; the calls may overlap."""
        words = await self._words(piece)
        return Segment(words[0].start, words[-1].end, join_words(words), words) if words else None

    async def _words(self, piece: Piece) -> tuple[Word, ...]:
        """On the clock of whatever the piece was cut from."""
        heard = None if self.language else await self._while_detecting(piece)
        model = self._request.model_for(self.language, self._work.registry)
        longest = model.family.longest_piece("en" if self._request.translate else self.language)
        if piece.seconds > longest:
            parts = await asyncio.to_thread(lambda: list(pieces([piece.samples], longest)))
            return tuple([piece.place(word) for part in parts for word in await self._words(part)])
        if heard is None or heard.language != self.language:
            heard = await self._kept(piece, self.language)
        if not any(letter.isalnum() for letter in heard.text):
            return ()
        words = tuple(map(piece.place, heard.words or spread_words(heard.text, 0, piece.seconds)))
        return words + await self._words(rest) if (rest := piece.unheard(heard.words)) else words

    async def _while_detecting(self, piece: Piece) -> Heard | None:
        """Returns once the language is known, with whatever was heard of this piece in the meantime."""
        if self._detection is None:
            self._detection = self._work.spawn(self._detect(piece))
            return await self._detection
        # Rather than idle, a model that tells languages guesses; a wrong guess is heard again.
        guess = await self._kept(piece, "") if self._request.model.family.times_words else None
        await self._detection
        return guess

    async def _detect(self, piece: Piece) -> Heard:
        heard = await self._kept(piece, "")
        self.language = heard.language
        return heard

    async def _kept(self, piece: Piece, language: str) -> Heard:
        async def make() -> bytes:
            return HEARD.dump_json(await self._recognize(piece, language))

        request = self._request
        asked = language, request.names, request.translate, request.word_times, request.sampling
        key = piece.start, zlib.crc32(piece.samples.data), asked
        return HEARD.validate_json(await self._work.keep(request.model, key, make))

    async def _recognize(self, piece: Piece, language: str) -> Heard:
        """A model that times words does it all in one call. What another cannot do, the aligner does."""
        request, work = self._request, self._work
        if not language and not request.model.family.times_words:
            async with work.turn(work.registry.aligner(), TranscriptionClient) as aligner:
                language = await aligner.identify(piece.samples)
        heard = await self._transcribe(piece, language)
        if request.word_times and heard.text and not heard.words:
            async with work.turn(work.registry.aligner(), TranscriptionClient) as aligner:
                words = await aligner.align(piece.samples, heard.text, language, translated=request.translate)
            heard = replace(heard, words=words)
        return replace(heard, language=language or heard.language)

    async def _transcribe(self, piece: Piece, language: str) -> Heard:
        request = self._request
        model = request.model_for(language, self._work.registry)
        async with self._work.turn(model, TranscriptionClient) as recognizer:
            return await recognizer.transcribe(
                piece.samples,
                language=language,
                hint=request.names,
                translate=request.translate,
                # They cost it little, and they show where it has stopped short.
                word_times=model.family.times_words,
                sampling=dict(request.sampling),
            )
