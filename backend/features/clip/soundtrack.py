"""Speaks a clip's script or cleans its voice-over, hears its footage, and times its shots."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import soundfile

from backend.errors import Refused
from backend.features.clip.mixing import mixed
from backend.features.clip.request import NarratedClip
from backend.features.clip.speech import NARRATION, SPEECH, SPEECH_JSON, Speech, all_said
from backend.features.clip.timing import Timing, timing
from backend.features.clip.voice_over import lines_by_shot, script_note
from backend.features.enhancement import Cleaning, write_cleaned
from backend.features.speech.request import SpeechRequest
from backend.features.speech.task import NarratedLine, narrate
from backend.features.transcription.options import TranscriptionOptions
from backend.features.transcription.recording import Recording
from backend.features.transcription.request import transcription
from backend.features.transcription.task import transcribe
from backend.files import digest_of, link
from backend.jobs.work import Work
from backend.media import ffmpeg
from backend.media.audio.loudness import TARGET_LUFS
from backend.media.audio.mastering import master
from backend.media.audio.mix import read_wav
from backend.media.captions.document import DOCUMENTS, read_documents
from backend.media.captions.shift import moved
from backend.media.captions.transcript import Segment, clock, join_words
from backend.media.timeline.document import Timeline

_RATE = 48000  # what video sites ask for


@dataclass(frozen=True)
class Soundtrack:
    timing: Timing
    timeline: Timeline  # It has no picture, and a silent clip's has no tracks.
    notes: tuple[str, ...]


async def soundtrack(request: NarratedClip, work: Work) -> Soundtrack:
    narration = work.folder / NARRATION
    narration.parent.mkdir(exist_ok=True)
    speech, notes = Speech([[] for _ in request.shots]), list[str]()
    if request.voice_over:
        speech, notes = await _recorded(request, request.voice_over, narration, work)
    elif request.speech:
        speech, notes = await _spoken(request, request.speech, narration, work)
    for index, shot in enumerate(request.shots):
        if (
            request.plays_alone(shot)
            and shot.panel.photo
            and (said := await _heard_in(shot.panel.photo, work))
        ):
            in_footage = speech.in_footage | {index: said}
            speech = replace(speech, language=speech.language or said.language, in_footage=in_footage)
    (work.folder / SPEECH).write_bytes(SPEECH_JSON.dump_json(speech))
    timed = await work.normalize(timing, request, speech)
    async with work.cpu_turn("sound"):
        if timed.pace > 1:
            notes.append(f"The voice is {timed.pace - 1:.0%} faster, to fit {request.format.length:g} s.")
            hurried = work.scratch / "hurried.flac"
            await ffmpeg.run(
                "-i", ffmpeg.file(narration), "-af", f"atempo={timed.pace}", ffmpeg.file(hurried)
            )
            narration = hurried
        return Soundtrack(timed, await asyncio.to_thread(mixed, request, timed, narration), tuple(notes))


async def _heard_in(file: Path, work: Work) -> Segment | None:
    request = await work.normalize(transcription, [file], TranscriptionOptions(), work.registry)
    _, folder = await work.step(transcribe, request)
    (document,) = read_documents(folder / DOCUMENTS)
    return all_said(document.transcript)


async def _spoken(
    clip: NarratedClip, script: SpeechRequest, target: Path, work: Work
) -> tuple[Speech, list[str]]:
    narration = await narrate(script, work)
    lines = iter(await asyncio.to_thread(_write_in_a_row, narration.lines, target))
    by_shot = [list(islice(lines, len(shot.pauses) - 1)) for shot in clip.shots]
    return Speech(by_shot, script.language(script.passages[0])), list(narration.notes)


def _write_in_a_row(takes: Sequence[NarratedLine], target: Path) -> list[Segment]:
    """Writes the lines into one file, so that one decoder plays them all. Returns their times in it."""
    lines = []
    with soundfile.SoundFile(target, "w", _RATE, 1, "PCM_16") as output:
        for take in takes:
            line = Segment(0, take.seconds, join_words(take.words), take.words)
            lines.append(moved(line, by=output.frames / _RATE))
            output.write(read_wav(take.file.read_bytes(), _RATE).clip(-1, 1))
    return lines


async def _recorded(
    clip: NarratedClip, voice: Recording, target: Path, work: Work
) -> tuple[Speech, list[str]]:
    if not (heard := await _heard_in(voice.path, work)):
        raise Refused(f"No speech was found in {voice.path.name}; record it again, or add it as music.")
    cleaning = Cleaning(work.registry.enhancer())
    kept = work.kept_at(
        cleaning.model, ("voice-over", await asyncio.to_thread(digest_of, voice.path)), ".flac"
    )
    if not kept.exists():
        link(await _cleaned(voice, cleaning, work), work.scratch / kept.name).replace(kept)
    target.unlink(missing_ok=True)  # A second try finds the first one's.
    link(kept, target)
    notes = list(filter(None, [script_note(clip, heard)]))
    return Speech(lines_by_shot(clip, heard), heard.language, recorded=heard), notes


async def _cleaned(voice: Recording, cleaning: Cleaning, work: Work) -> Path:
    cleaned, levelled, stop = work.scratch / "cleaned.flac", work.scratch / "levelled.flac", threading.Event()
    await write_cleaned(
        voice.path, voice.track, cleaning, cleaned, work, lambda done: work.report(f"Cleaning, {clock(done)}")
    )
    try:
        async with work.cpu_turn("sound"):
            await asyncio.to_thread(master, cleaned, levelled, TARGET_LUFS, stop)
    finally:
        stop.set()
    return levelled
