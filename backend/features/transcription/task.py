"""Recordings to transcripts, and opened or edited captions to files. A cancel keeps what was heard."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from backend.errors import Refused
from backend.features.tasks import task
from backend.features.transcription.captioning import Captioning, Captions
from backend.features.transcription.export import Exporter
from backend.features.transcription.fillers import with_unwritten_fillers
from backend.features.transcription.options import OnVideo
from backend.features.transcription.recognition import STUCK, Recognition
from backend.features.transcription.recording import Decoder
from backend.features.transcription.rehearing import with_doubts_reheard
from backend.features.transcription.request import Transcription
from backend.features.transcription.speakers import Likenesses, Speakers
from backend.features.transcription.tracks import with_speech
from backend.features.transcription.translation import translated
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio.pauses import Piece, pieces
from backend.media.audio.samples import Samples
from backend.media.captions.document import read_documents, with_word_times
from backend.media.captions.shaping import STYLES, shape
from backend.media.captions.transcript import Segment, Transcript, clock
from backend.media.text.languages import LANGUAGES
from backend.models.roles.transcription import WINDOW_SECONDS

_FIRST_SECONDS = 10  # a long recording opens with a short piece, so that text shows sooner


@task
async def transcribe(request: Transcription, work: Work) -> Result:
    exporter = Exporter(work, request.style, request.playable, request.look)
    exporter.lacks(*request.skipped)
    refusals = []
    for number in range(len(request.recordings)):
        try:
            await _transcribe_one(request, number, exporter, work)
        except Refused as refusal:  # it failed to decode, which is no reason to drop the others
            refusals.append(refusal)
            exporter.lacks(str(refusal))
        except BaseException:
            if len(request.recordings) > 1:
                _name_the_rest(request, number, exporter, work)
            raise
    if len(refusals) == len(request.recordings):
        raise refusals[0]
    return exporter.result()


def _name_the_rest(request: Transcription, stopped_at: int, exporter: Exporter, work: Work) -> None:
    """Says which recordings of a batch have no transcript, as it ends early."""
    rest = request.recordings[stopped_at + exporter.has(stopped_at) :]
    if rest:
        exporter.lacks(f"Not transcribed: {', '.join(recording.path.name for recording in rest)}.")
        work.publish(exporter.result())


async def _transcribe_one(request: Transcription, number: int, exporter: Exporter, work: Work) -> None:
    recording, notes = request.recordings[number], list[str]()
    if len(recording.media.tracks) > 1:
        async with work.cpu_turn("sound"):
            recording, notes = await asyncio.to_thread(with_speech, recording, bool(request.speakers))
    name = recording.path.name
    decoder = Decoder(recording, work.settings)
    recognition = Recognition(request, recording, work)
    count = int(request.speakers) if request.speakers.isdecimal() else None
    speakers = Speakers(count, request.known, work) if request.speakers else None
    which = f"{name} ({number + 1} of {len(request.recordings)}): " * (len(request.recordings) > 1)
    heard: list[Segment] = []
    likenesses: Likenesses = ()

    def report(done: float) -> None:
        detail, fraction = decoder.progress(done)
        work.report(which + detail, fraction)

    async def hear(piece: Piece) -> list[Segment]:
        segments = await recognition.hear(piece)
        if speakers and segments:
            await speakers.listen(piece, segments)
        return segments

    async def export(on_video: OnVideo) -> None:
        transcript = await asyncio.to_thread(_transcript, request, heard, decoder.seconds)
        draft = Captions(
            recording.path.stem,
            transcript,
            recording,
            on_video,
            likenesses=likenesses,
            details=request.details,
        )
        await exporter.put_on_video(await exporter.add(number, draft), draft)

    player = work.spawn(exporter.prepare_player(number, recording))
    try:
        report(0)
        with decoder.cut_by(partial(_cut, seconds=recording.seconds)) as parts:
            async for segments in work.each(parts, hear, request.model):
                if segments:
                    heard += segments
                    report(heard[-1].end)
                    exporter.preview(Transcript("", decoder.seconds, tuple(heard)))
        await player
        await recognition.remember_speed()
        if request.second_model:
            heard = await with_doubts_reheard(heard, recording, request, work)
        if request.fillers and heard and not request.translate:
            heard = await with_unwritten_fillers(heard, recording, work)
        if speakers and heard:
            heard, likenesses = await speakers.turns(heard, recording)
    except BaseException:
        await work.settle()
        if heard:
            exporter.lacks(f"{name} is transcribed only up to {clock(heard[-1].end)}.")
            await export(on_video="")
        raise
    if decoder.is_cut_off:
        exporter.lacks(
            f"{name} is cut off at {clock(decoder.seconds)}; copy or export it again for the rest."
        )
    exporter.notes += [*notes, *_remarks(request, name, heard, work)]
    exporter.notes += [
        f"{speaker} of {name} sounds like your voice “{voice}”." for speaker, voice in likenesses
    ]
    await export(request.on_video)


def _cut(blocks: Iterable[Samples], seconds: float | None) -> Iterator[Piece]:
    is_long = (seconds or 0) > 2 * WINDOW_SECONDS
    return pieces(blocks, longest=WINDOW_SECONDS, first=_FIRST_SECONDS if is_long else None)


def _transcript(request: Transcription, heard: list[Segment], seconds: float) -> Transcript:
    """Shapes each speaker's turn as a whole, so that a cue may run across a cut."""
    turns, spoken = [], Counter[str]()
    for (speaker, language), own in groupby(
        heard, lambda each: (each.speaker, "en" if request.translate else each.language)
    ):
        words = tuple(word for segment in own for word in segment.words)
        turns.append(Segment(words[0].start, words[-1].end, "", words, speaker, language))
        spoken[language] += len(words)
    language = (
        "en" if request.translate else request.language or max(spoken, key=spoken.__getitem__, default="")
    )
    return Transcript(language, round(seconds, 3), shape(turns, STYLES.get(request.style)))


def _remarks(request: Transcription, name: str, heard: list[Segment], work: Work) -> Iterator[str]:
    if not heard:
        yield f"No speech found in {name}."
    begins = {segment.language: segment.start for segment in reversed(heard)}
    for language, start in sorted(begins.items(), key=lambda each: each[1]):
        label, model = LANGUAGES.get(language, language), request.model_for(language, work.registry)
        if model != request.model:
            yield f"{request.model.family.label} does not know {label}, so {model} transcribed {name}."
        if request.language not in ("", language):
            yield f"{name} also has {label}, first at {clock(start)}, which was heard as that."
    if stuck := next((word for segment in heard for word in segment.words if word.confidence == STUCK), None):
        yield f"The text of {name} repeats itself, first at {clock(stuck.start)}; check it."
    if request.names and request.model.url:
        yield f"Names can garble a stock vLLM server's text; if {name} lacks words, leave them out."


@task
async def caption(request: Captioning, work: Work) -> Result:
    work.report("Writing the captions")
    exporter = Exporter(work, request.style, request.playable, request.look)
    exporter.lacks(*request.gaps)
    drafts = await asyncio.to_thread(_timed, request)
    for number, draft in enumerate(drafts):
        if request.translator:
            transcript, note = await translated(draft.transcript, request.language, request.translator, work)
            drafts[number] = draft = replace(draft, transcript=transcript)
            exporter.lacks(*filter(None, [note]))
        if draft.recording:
            await exporter.prepare_player(number, draft.recording, draft.player)
        await exporter.add(number, draft)
    # The video comes last, so that the edits are safe whatever becomes of it.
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
