"""Finds the passages of a piece that are in another language than the one that it was heard in."""

import zlib
from collections.abc import Sequence
from itertools import groupby
from statistics import mean

from backend.jobs.work import Work
from backend.media.audio.pauses import Piece
from backend.media.audio.samples import Samples
from backend.media.captions.transcript import Word
from backend.media.text.languages import KIN
from backend.models.roles.transcription import HEARD, WELL_KNOWN, Heard, Transcriber, TranscriptionClient

_SHORTEST_SECONDS = 1.2
_TRUSTED = 0.6  # a passage whose words are this confident is in the language that they were written in
_UNMIXED = 0.9  # the chance of its language in a piece that holds no other
_LIKELY, SURE = 0.6, 0.85  # the chances needed in a sample, and then in the whole passage


class Languages:
    def __init__(self, work: Work, model: Transcriber, given: str) -> None:
        self._work, self._given = work, given
        self._model = model if model.family.times_words else work.registry.aligner()
        self._met: set[str] = set()  # Once a language has been met, a sample of it is enough.

    async def of(self, samples: Samples, quickly: bool = False) -> Heard:
        model = self._model

        async def make() -> bytes:
            async with self._work.turn(model, TranscriptionClient) as aligner:
                return HEARD.dump_json(await aligner.identify(samples, quickly=quickly))

        key = "language", zlib.crc32(samples.data), quickly
        return HEARD.validate_json(await self._work.keep(model, key, make))

    async def divided(self, piece: Piece, usual: str, heard: Heard | None) -> list[tuple[Piece, str]]:
        """Divides a piece by language. If it was `heard` well, only its worst passage is checked."""
        whole, passages = [(piece, usual)], piece.passages()
        is_known = bool(self._met)  # the first piece sets the language of the rest, so all of it is looked at
        self._met.add(usual)
        if self._given and self._given not in WELL_KNOWN:
            return whole
        if heard and heard.words and heard.confidence >= _UNMIXED and (is_known or len(passages) == 1):
            # Foreign speech is skipped or invented, so a look at the worst passage clears a piece.
            trust, worst = min(
                zip(_trust(piece, passages, heard.words), passages, strict=True), key=lambda each: each[0]
            )
            if trust >= _TRUSTED or await self._guess(piece.part(worst), usual) in (usual, None):
                return whole
        guesses = [await self._guess(piece.part(passage), usual) for passage in passages]
        language = next(filter(None, guesses), usual)
        settled = [language := guess or language for guess in guesses]  # a doubtful one goes with the last
        parts: list[tuple[range, str]] = []
        for language, run in groupby(zip(settled, passages, strict=True), lambda each: each[0]):
            frames = [passage for _, passage in run]
            span = range(frames[0].start, frames[-1].stop)
            if not await self._is_sure(piece.part(span), language):
                language = usual
            start = parts.pop()[0].start if parts and parts[-1][1] == language else span.start
            parts.append((range(start, span.stop), language))
        return [(piece.part(frames), language) for frames, language in parts]

    async def _guess(self, passage: Piece, usual: str) -> str | None:
        if not passage.phrases or passage.end - passage.start < _SHORTEST_SECONDS:
            return None
        heard = await self.of(passage.samples, quickly=True)
        if any({usual, heard.language} <= set(kin.split()) for kin in KIN):
            return usual
        is_reliable = heard.language in (usual, *WELL_KNOWN)
        return heard.language if is_reliable and heard.confidence >= _LIKELY else None

    async def _is_sure(self, part: Piece, language: str) -> bool:
        if language not in self._met:
            heard = await self.of(part.samples)
            self._met.update([language] * (heard.language == language and heard.confidence >= SURE))
        return language in self._met


def _trust(piece: Piece, passages: list[range], words: Sequence[Word]) -> list[float]:
    """Scores each passage by its mean confidence, less where it has too few words for its length."""
    frames = len(piece.numbers)
    places = [(word.start + word.end) / 2 / piece.seconds * frames for word in words]
    trust = []
    for passage in passages:
        own = [word.confidence for word, at in zip(words, places, strict=True) if int(at) in passage]
        trust.append(mean(own or [0]) * min(1, 2 * len(own) / (len(words) * len(passage) / frames)))
    return trust
