"""Listens to takes, and has a line taken again when it drops, adds or repeats words.

Lines are first heard several at a time, and faster than they were said. One that seems wrong is heard
again by itself, and is only retaken if it still does.
"""

import asyncio
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from backend.errors import ModelError
from backend.features.speech.listening import hear, joined
from backend.features.speech.request import SpeechRequest
from backend.features.speech.synthesizer import NEVER_STOPPED, SILENT, Synthesizer, Take, Verdict
from backend.jobs.work import Work
from backend.media.captions.transcript import join_lines
from backend.media.text.differences import differences_by_line
from backend.media.text.reading import spoken
from backend.models.roles.transcription import SQUEEZED_SECONDS, WINDOW_SECONDS

_VERDICT = TypeAdapter(Verdict)


class Checker:
    def __init__(self, request: SpeechRequest, synthesizer: Synthesizer, work: Work) -> None:
        self.notes: list[str] = []
        self._request, self._synthesizer, self._work = request, synthesizer, work
        self._is_listening = request.options.check

    async def best_takes(self, batch: list[Take]) -> list[Take]:
        return [await self._best(take) for take in await self._checked(batch)]

    async def _best(self, first: Take) -> Take:
        takes = [first]
        while _deserves_retake(takes[-1]) and len(takes) < self._request.options.takes:
            takes += await self._checked([await self._synthesizer.record(first.passage, len(takes) + 1)])
        return replace(min(takes, key=_badness), attempts=len(takes))

    async def _checked(self, takes: list[Take]) -> list[Take]:
        """Adds each take's verdict. If the recognizer fails, the speech goes on unchecked, with a note."""
        if not self._is_listening:
            return takes
        try:
            verdicts = await self._verdicts([take for take in takes if not take.flaw])
        except ModelError as error:
            self._is_listening = False
            self.notes = [f"The speech was not checked to its end. {error}"]
            return takes
        return [replace(take, differences=verdicts.get(take.key, ())) for take in takes]

    async def _verdicts(self, takes: list[Take]) -> dict[str, Verdict]:
        """Keeps each verdict under its own take, so that editing one line cannot change the next one's."""
        listener, screened = self._work.registry.listener(), dict[str, Verdict]()
        unheard = [take for take in takes if not self._work.kept_at(listener, take.key).exists()]

        async def judge(take: Take) -> bytes:
            language = self._request.language(take.passage)
            peers = [each for each in unheard if self._request.language(each.passage) == language]
            if take.key not in screened:
                screened.update(await self._listen(peers, is_first=len(peers) > 1))
            verdict = screened[take.key]
            if len(peers) > 1 and _is_doubtful(verdict):
                verdict = (await self._listen([take]))[take.key]
            return _VERDICT.dump_json(verdict)

        keep = partial(self._work.keep, listener)
        return {
            take.key: _VERDICT.validate_json(await keep(take.key, partial(judge, take))) for take in takes
        }

    async def _listen(self, takes: list[Take], *, is_first: bool = False) -> dict[str, Verdict]:
        samples = await asyncio.to_thread(joined, takes)
        language = self._request.language(takes[0].passage)
        lines = [line.spoken for take in takes for line in take.passage]
        # Only the first hearing may be hurried, since a second one settles whatever it doubts.
        longest = SQUEEZED_SECONDS if is_first else WINDOW_SECONDS
        heard = await hear(samples, language, self._work, longest, expected=join_lines(lines))
        found = iter(differences_by_line(lines, spoken(heard, language)))
        return {take.key: tuple(next(found) for _ in take.passage) for take in takes}


def _is_doubtful(verdict: Verdict) -> bool:
    """A hurried hearing may catch only one word of a repeat, so any added word is doubted."""
    return any(each.is_fault or not each.written for line in verdict for each in line)


def _deserves_retake(take: Take) -> bool:
    return take.flaw in (NEVER_STOPPED, SILENT) or bool(take.faults)


def _badness(take: Take) -> tuple[bool, bool, int, int]:
    wrong = sum(len(fault.written) + len(fault.heard) for fault in take.faults)
    return take.file is None, bool(take.flaw), wrong, sum(map(len, take.differences))
