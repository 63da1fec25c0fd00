"""Speech for another task to build on: each line's sound, and its words with their times."""

from dataclasses import dataclass
from pathlib import Path

from backend.errors import ModelError
from backend.features.speech.request import SpeechRequest
from backend.features.speech.script import Line
from backend.features.speech.task import missing_lines, record
from backend.features.speech.word_times import measured_words
from backend.jobs.work import Work
from backend.media.transcript import Word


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
    """The files are in the job's scratch folder. Fails unless every line can be spoken."""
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
