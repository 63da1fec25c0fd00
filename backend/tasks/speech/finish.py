"""Joins the chosen takes into one recording, with its captions and its report."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.captions import shaping, writers
from backend.media.mix import write_mix
from backend.media.transcript import Segment
from backend.requests.speech.request import SpeechRequest
from backend.requests.speech.sentences import expected_seconds
from backend.tasks.speech.booth import Take
from backend.tasks.speech.report import REPORT, SpokenLine, write_report

_NAMED_IN_NOTES = 5


async def finish(request: SpeechRequest, takes: list[Take], notes: list[str], work: Work) -> Result:
    parts: list[Path | float] = []
    lines: list[SpokenLine] = []
    now = 0.0
    for take in takes:
        pause = take.passage[0].pause
        parts += [pause, take.file] if take.file else [pause]
        lines += _placed(take, now + pause, len(lines) + 1)
        now += pause + take.seconds
    recording = work.folder / f"speech.{request.options.format}"
    await write_mix([*parts, request.closing_pause], request.rate, recording, work.scratch)
    captions = await asyncio.to_thread(
        _write_captions, lines, request.language(takes[0].passage), work.folder
    )
    await asyncio.to_thread(write_report, lines, work.folder / REPORT)
    return Result((recording.name, *captions, REPORT), notes=(*notes, *_problems(lines)))


def _placed(take: Take, start: float, first_number: int) -> Iterator[SpokenLine]:
    """Within a podcast's passage, the time is shared out by the length of the lines."""
    stretch = take.seconds / sum(expected_seconds(line.text) for line in take.passage)
    for index, line in enumerate(take.passage):
        end = start + stretch * expected_seconds(line.text)
        differences = take.differences[index] if take.differences else ()
        is_wrong = any(difference.is_fault for difference in differences)
        yield SpokenLine(
            number=first_number + index,
            speaker=line.speaker,
            text=line.text,
            start=round(start, 3),
            end=round(end, 3),
            file=take.file.name if take.file else None,
            takes=take.attempts,
            problem=take.flaw or ("The words that were heard are not the script's." if is_wrong else ""),
            differences=tuple(map(str, differences)),
        )
        start = end


def _write_captions(lines: list[SpokenLine], language: str, folder: Path) -> tuple[str, str]:
    turns, speaker = [], ""
    for line in (line for line in lines if line.file):
        name = f"{line.speaker}: " if line.speaker not in (speaker, "") else ""
        turns.append(Segment(line.start, line.end, name + line.text))
        speaker = line.speaker
    cues = shaping.shape(turns, shaping.style_for(language))
    (folder / "speech.srt").write_text(writers.srt(cues), encoding="utf-8")
    (folder / "speech.vtt").write_text(writers.vtt(cues), encoding="utf-8")
    return "speech.srt", "speech.vtt"


def _problems(lines: list[SpokenLine]) -> Iterator[str]:
    flagged = [line for line in lines if line.problem]
    for line in flagged[:_NAMED_IN_NOTES]:
        yield f"Line {line.number}: {line.problem} {'; '.join(line.differences)}".strip()
    if len(flagged) > _NAMED_IN_NOTES:
        yield f"{len(flagged) - _NAMED_IN_NOTES} more lines need attention."
