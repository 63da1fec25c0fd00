"""Speaks a script line by line and checks it meanwhile: as a job, or as another task's narration."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from backend.errors import ModelError
from backend.features.speech.checker import Checker
from backend.features.speech.finish import finish
from backend.features.speech.library import Library
from backend.features.speech.listening import in_batches
from backend.features.speech.references import prepare
from backend.features.speech.request import SpeechRequest
from backend.features.speech.script import Line
from backend.features.speech.synthesizer import Synthesizer, Take
from backend.features.speech.word_times import measured_words
from backend.features.tasks import task
from backend.jobs.job import File, Result
from backend.jobs.work import Work
from backend.media.audio import loudness
from backend.media.captions.transcript import Word


@task
async def speak(request: SpeechRequest, work: Work) -> Result:
    def offer(takes: list[Take]) -> None:
        work.publish(Result(tuple(File(take.file.name, "take") for take in takes if take.file)))

    takes, notes = await record(request, work.folder, work, offer)
    failure = missing_lines(takes)
    if not any(take.file for take in takes):
        raise ModelError(failure)
    credited = await _credits(request, work)
    if problem := next(filter(None, (take.problem() for take in credited)), ""):
        notes.append(f"The credits: {problem}")
    work.report("Joining the lines")
    result = await finish(request, takes, credited, notes, work)
    if failure:
        work.publish(result)
        raise ModelError(failure)
    if request.saves:
        await asyncio.to_thread(Library(work.home).save, *request.saves, work.settings)
    return result


async def _credits(request: SpeechRequest, work: Work) -> list[Take]:
    if not request.credits:
        return []
    passages, options = tuple((line,) for line in request.credits), replace(request.options, podcast=False)
    takes, _ = await record(replace(request, passages=passages, options=options), work.scratch, work)
    return takes


OnTakes = Callable[[list[Take]], None]


async def record(
    request: SpeechRequest, folder: Path, work: Work, on_takes: OnTakes | None = None
) -> tuple[list[Take], list[str]]:
    """Records the best take of each passage into `folder`, and returns the takes with notes for the user.

    `on_takes` gets the takes so far whenever they change.
    """
    work.spawn(asyncio.to_thread(loudness.preload))  # It overlaps the first model's load.
    voices = dict.fromkeys(voice for _, voice in request.cast)
    prepared = {voice: await prepare(voice, request, work) for voice in voices}
    synthesizer = Synthesizer(
        request, {voice: found.reference for voice, found in prepared.items()}, folder, work
    )
    checker = Checker(request, synthesizer, work)
    progress = _Progress(request, work, on_takes)
    batches = in_batches(_first_takes(request, synthesizer, progress, work))
    async for best in work.each(batches, checker.best_takes, work.registry.listener()):
        progress.settle(best)
    await asyncio.to_thread(synthesizer.remember_speeds)
    voice_notes = [f"{voice.name}: {note}" for voice, found in prepared.items() for note in found.notes]
    return progress.takes, [*request.notes, *voice_notes, *checker.notes]


def missing_lines(takes: list[Take]) -> str:
    """Says why some lines have no sound. It is empty if all have sound."""
    failed = [take for take in takes if take.file is None]
    if len(failed) in (0, len(takes)):
        return failed[0].flaw if failed else ""
    missing, total = (sum(len(take.passage) for take in group) for group in (failed, takes))
    return f"{missing} of {total} lines could not be spoken. {failed[0].flaw}"


class _Progress:
    def __init__(self, request: SpeechRequest, work: Work, on_takes: OnTakes | None) -> None:
        self.takes: list[Take] = []
        self._settled = 0
        self._request, self._work, self.on_takes = request, work, on_takes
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
        if self.on_takes:
            self.on_takes(self.takes)


async def _first_takes(
    request: SpeechRequest, synthesizer: Synthesizer, progress: _Progress, work: Work
) -> AsyncIterator[Take]:
    rest = list(request.passages)
    if progress.on_takes:  # Somebody is waiting to hear the first line, so it has the machine to itself.
        opening = await synthesizer.record(rest.pop(0))
        progress.add(opening)
        yield opening
    widest = max((voice.model for _, voice in request.cast), key=lambda model: model.slots)
    async for take in work.each(rest, synthesizer.record, widest):
        progress.add(take)
        yield take


@dataclass(frozen=True)
class NarratedLine:
    line: Line  # in podcast mode, the first of its passage
    file: Path  # mono WAV at the request's rate, trimmed and levelled
    seconds: float
    words: tuple[Word, ...]  # spelled as the script is, and timed from the start of the file


@dataclass(frozen=True)
class Narration:
    lines: tuple[NarratedLine, ...]
    notes: tuple[str, ...]


async def narrate(request: SpeechRequest, work: Work) -> Narration:
    """Speaks into the job's scratch folder, and fails unless every line can be spoken."""
    takes, notes = await record(request, work.scratch, work)
    if failure := missing_lines(takes):
        raise ModelError(failure)
    work.report("Timing the words")
    words = await measured_words(takes, request, work)
    notes += [f"“{take.text[:40]}”: {problem}" for take in takes if (problem := take.problem())]
    lines = (
        NarratedLine(take.passage[0], take.file, take.seconds, words[take.key]) for take in takes if take.file
    )
    return Narration(tuple(lines), tuple(notes))
