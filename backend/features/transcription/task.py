"""Recordings to transcripts, and opened or edited captions to files. A cancel keeps what was heard."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from backend.errors import Refused
from backend.features.transcription.captioning import Captioning, Captions
from backend.features.transcription.export import Exporter
from backend.features.transcription.options import OnVideo
from backend.features.transcription.recognition import Recognition
from backend.features.transcription.recording import Decoder
from backend.features.transcription.request import Transcription
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio import Samples
from backend.media.captions.document import read_documents, with_word_times
from backend.media.captions.shaping import shape, style_for
from backend.media.languages import LANGUAGES
from backend.media.pauses import Piece, pieces
from backend.media.transcript import Segment, Transcript, clock
from backend.models.roles.transcription import WINDOW_SECONDS

_FIRST_SECONDS = 10  # a long recording opens with a short piece, so that text shows sooner


async def transcribe(request: Transcription, work: Work) -> Result:
    exporter = Exporter(work, request.style, request.playable)
    exporter.lacks(*request.skipped)
    refusals = []
    for number in range(len(request.recordings)):
        try:
            await _transcribe_one(request, number, exporter, work)
        except Refused as refusal:  # it failed to decode, which is no reason to drop the others
            refusals.append(refusal)
            exporter.lacks(str(refusal))
    if len(refusals) == len(request.recordings):
        raise refusals[0]
    return exporter.result()


async def _transcribe_one(request: Transcription, number: int, exporter: Exporter, work: Work) -> None:
    recording = request.recordings[number]
    decoder, recognition = Decoder(recording, work.settings), Recognition(request, work)
    which = f"{recording.path.name} ({number + 1} of {len(request.recordings)}): " * (
        len(request.recordings) > 1
    )
    heard: list[Segment] = []

    def report(done: float) -> None:
        detail, fraction = decoder.progress(done)
        work.report(which + detail, fraction)

    async def export(on_video: OnVideo) -> None:
        language = "en" if request.translate else recognition.language
        cues = await asyncio.to_thread(
            shape, [_joined(heard)] if heard else [], style_for(language, request.style)
        )
        transcript = Transcript(language, round(decoder.seconds, 3), cues)
        draft = Captions(recording.path.stem, transcript, recording, on_video)
        await exporter.put_on_video(await exporter.add(number, draft), draft)

    player = work.spawn(exporter.prepare_player(number, recording))
    try:
        report(0)
        with decoder.cut_by(partial(_cut, seconds=recording.seconds)) as parts:
            async for segment in work.each(parts, recognition.hear, request.model):
                if segment:
                    heard.append(segment)
                    report(segment.end)
                    exporter.preview(Transcript(recognition.language, decoder.seconds, tuple(heard)))
        await player
    except BaseException:
        await work.settle()
        if heard:
            exporter.lacks(f"{recording.path.name} is transcribed only up to {clock(heard[-1].end)}.")
            await export(on_video="")
        raise
    exporter.notes += _remarks(request, recognition.language, recording.path.name, heard, work)
    await export(request.on_video)


def _cut(blocks: Iterable[Samples], seconds: float | None) -> Iterator[Piece]:
    is_long = (seconds or 0) > 2 * WINDOW_SECONDS
    return pieces(blocks, longest=WINDOW_SECONDS, first=_FIRST_SECONDS if is_long else None)


def _joined(heard: list[Segment]) -> Segment:
    """One turn, so that a cue may run across a cut."""
    words = tuple(word for segment in heard for word in segment.words)
    return replace(heard[0], end=heard[-1].end, words=words)


def _remarks(request: Transcription, language: str, name: str, heard: list[Segment], work: Work) -> list[str]:
    model, remarks = request.model_for(language, work.registry), []
    if not heard:
        remarks.append(f"No speech found in {name}.")
    elif model != request.model:
        unknown = LANGUAGES.get(language, language)
        remarks.append(
            f"{request.model.family.label} does not know {unknown}, so {model} transcribed {name}."
        )
    if request.names and model.url:
        remarks.append(f"Names can garble a stock vLLM server's text; if {name} lacks words, leave them out.")
    return remarks


async def caption(request: Captioning, work: Work) -> Result:
    work.report("Writing the captions")
    exporter = Exporter(work, request.style, request.playable)
    exporter.lacks(*request.gaps)
    drafts = await asyncio.to_thread(_timed, request)
    for number, draft in enumerate(drafts):
        if draft.recording:
            await exporter.prepare_player(number, draft.recording, draft.player)
        await exporter.add(number, draft)
    # Last, so that the edits are safe whatever becomes of the video.
    for number, draft in enumerate(drafts):
        await exporter.put_on_video(number, draft)
    return exporter.result()


def _timed(request: Captioning) -> list[Captions]:
    if not request.earlier:
        return list(request.drafts)
    return [
        replace(draft, transcript=with_word_times(draft.transcript, document.transcript))
        for draft, document in zip(request.drafts, read_documents(request.earlier), strict=True)
    ]
