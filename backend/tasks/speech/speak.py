"""Speaks a script line by line, checks it while the next lines are spoken, and joins the best takes."""

from collections.abc import AsyncIterator

from backend.errors import ModelError
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.requests.speech.request import SpeechRequest
from backend.tasks.speech.booth import Booth, Take
from backend.tasks.speech.checker import Checker, in_batches
from backend.tasks.speech.finish import finish
from backend.tasks.speech.references import prepare


async def speak(request: SpeechRequest, work: Work) -> Result:
    takes, notes = await record(request, work)
    failed = [take for take in takes if take.file is None]
    if len(failed) == len(takes):
        raise ModelError(failed[0].flaw)
    work.report("Joining the lines")
    result = await finish(request, takes, notes, work)
    if failed:
        work.publish(result)
        missing = sum(len(take.passage) for take in failed)
        raise ModelError(f"{missing} of {len(request.lines)} lines could not be spoken. {failed[0].flaw}")
    return result


async def record(request: SpeechRequest, work: Work) -> tuple[list[Take], list[str]]:
    """The best take of each passage, and what the user should know."""
    voices = dict.fromkeys(voice for _, voice in request.cast)
    prepared = {voice: await prepare(voice, request, work) for voice in voices}
    booth = Booth(request, {voice: found.reference for voice, found in prepared.items()}, work)
    checker = Checker(request, booth, work)
    progress = _Progress(request, work)
    batches = in_batches(_first_takes(request, booth, progress, work))
    async for best in work.each(batches, checker.best_takes, request.listener):
        progress.settle(best)
    voice_notes = [f"{voice.name}: {note}" for voice, found in prepared.items() for note in found.notes]
    return progress.takes, [*request.notes, *voice_notes, *checker.notes]


class _Progress:
    """Offers each line to the player as soon as it exists."""

    def __init__(self, request: SpeechRequest, work: Work) -> None:
        self.takes: list[Take] = []
        self._settled = 0
        self._request, self._work = request, work
        work.report("Speaking the first line", 0)

    def add(self, take: Take) -> None:
        self.takes.append(take)
        self._show()

    def settle(self, best: list[Take]) -> None:
        self.takes[self._settled : self._settled + len(best)] = best
        self._settled += len(best)
        self._show()

    def _show(self) -> None:
        spoken, total = len(self.takes), len(self._request.passages)
        detail, done = f"Spoken {spoken} of {total}", float(spoken)
        if self._request.options.check:
            detail, done = f"{detail}, checked {self._settled}", (spoken + self._settled) / 2
        self._work.report(detail, done / total)
        self._work.publish(Result(files=tuple(take.file.name for take in self.takes if take.file)))


async def _first_takes(
    request: SpeechRequest, booth: Booth, progress: _Progress, work: Work
) -> AsyncIterator[Take]:
    first, *rest = request.passages
    # Somebody is waiting to hear the first line, so it has the machine to itself.
    opening = await booth.record(first)
    progress.add(opening)
    yield opening
    widest = max((voice.model for _, voice in request.cast), key=lambda model: model.slots)
    async for take in work.each(rest, booth.record, widest):
        progress.add(take)
        yield take
