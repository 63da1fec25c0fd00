"""Recordings to transcripts and captions. Text shows as it is heard, and a cancel keeps it."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from backend.catalog.languages import LANGUAGES
from backend.catalog.whisper import WINDOW_SECONDS
from backend.errors import Refused
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio import Samples
from backend.media.captions.shaping import shape, style_for
from backend.media.pauses import Piece, pieces
from backend.media.transcript import Segment, Transcript, clock
from backend.requests.transcription.captioning import Draft
from backend.requests.transcription.options import OnVideo
from backend.requests.transcription.transcription import Transcription
from backend.tasks.transcription.delivery import Delivery
from backend.tasks.transcription.hearing import Hearing
from backend.tasks.transcription.reading import Reading

_FIRST_SECONDS = 10  # a long recording opens with a short piece, so that text shows sooner


async def transcribe(request: Transcription, work: Work) -> Result:
    delivery = Delivery(work, request.style, request.playable)
    delivery.notes += request.skipped
    refusals = []
    for number in range(len(request.recordings)):
        try:
            await _transcribe_one(request, number, delivery, work)
        except Refused as refusal:  # it failed to decode, which is no reason to drop the others
            refusals.append(refusal)
            delivery.notes.append(str(refusal))
    if len(refusals) == len(request.recordings):
        raise refusals[0]
    return delivery.result()


async def _transcribe_one(request: Transcription, number: int, delivery: Delivery, work: Work) -> None:
    recording = request.recordings[number]
    reading, hearing = Reading(recording, work.settings), Hearing(request, work)
    which = f"{recording.path.name} ({number + 1} of {len(request.recordings)}): " * (
        len(request.recordings) > 1
    )
    heard: list[Segment] = []

    def report(done: float) -> None:
        detail, fraction = reading.progress(done)
        work.report(which + detail, fraction)

    async def deliver(on_video: OnVideo) -> None:
        language = "en" if request.translate else hearing.language
        cues = await asyncio.to_thread(
            shape, [_joined(heard)] if heard else [], style_for(language, request.style)
        )
        transcript = Transcript(language, round(reading.seconds, 3), cues)
        draft = Draft(recording.path.stem, transcript, recording, on_video)
        await delivery.put_on_video(await delivery.add(number, draft), draft)

    player = work.spawn(delivery.prepare_player(number, recording))
    try:
        report(0)
        with reading.cut_by(partial(_cut, seconds=recording.seconds)) as parts:
            async for segment in work.each(parts, hearing.hear, request.model):
                if segment:
                    heard.append(segment)
                    report(segment.end)
                    delivery.preview(Transcript(hearing.language, reading.seconds, tuple(heard)))
        await player
    except BaseException:
        await work.settle()
        if heard:
            delivery.notes.append(f"{recording.path.name} is transcribed only up to {clock(heard[-1].end)}.")
            await deliver(on_video="")
        raise
    delivery.notes += _remarks(request, hearing.language, recording.path.name, heard)
    await deliver(request.on_video)


def _cut(blocks: Iterable[Samples], seconds: float | None) -> Iterator[Piece]:
    """Whisper's window is also one of Voxtral's chunks, so neither model is sent much padding."""
    is_long = (seconds or 0) > 2 * WINDOW_SECONDS
    return pieces(blocks, longest=WINDOW_SECONDS, first=_FIRST_SECONDS if is_long else None)


def _joined(heard: list[Segment]) -> Segment:
    """One turn, so that a cue may run across a cut."""
    words = tuple(word for segment in heard for word in segment.words)
    return replace(heard[0], end=heard[-1].end, words=words)


def _remarks(request: Transcription, language: str, name: str, heard: list[Segment]) -> list[str]:
    model, remarks = request.model_for(language), []
    if not heard:
        remarks.append(f"No speech found in {name}.")
    elif model != request.model:
        remarks.append(
            f"Voxtral does not know {LANGUAGES.get(language, language)}, so {model} transcribed {name}."
        )
    if request.names and model.url:
        remarks.append(f"Names can garble a stock vLLM server's text; if {name} lacks words, leave them out.")
    return remarks
