"""Speaks the script, films a shot for each part of it, and puts the two together with captions."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from backend.features.clip.request import NarratedClip
from backend.features.clip.result import ENDINGS, write_strip
from backend.features.clip.shots import film
from backend.features.clip.timeline import Timeline, timeline
from backend.features.speech.task import narrate
from backend.file_names import title_stem
from backend.jobs.job import File, Result
from backend.jobs.work import Work
from backend.media import mix, music, provenance, video
from backend.media.captions import on_video, shaping, writers
from backend.media.probe import probe
from backend.media.transcript import Segment
from backend.models.roles.visual import FPS


async def produce(request: NarratedClip, work: Work) -> Result:
    narration = await narrate(request.speech, work)
    line = timeline(request.shots, narration.lines)
    shots = await film(request, line.frames, work)

    work.report("Mixing the sound")
    stem = title_stem(request.title, "clip")
    captioned, plain, subtitles = (work.folder / f"{stem}{end}" for end in ENDINGS.values())
    async with work.cpu_turn("sound"):
        await video.assemble(
            shots, await _soundtrack(request, line, work.scratch), work.scratch / "joined.mp4"
        )
    await provenance.write_mp4(work.scratch / "joined.mp4", provenance.Tags(provenance.AI_GENERATED), plain)
    await write_strip(shots, line.frames, work.folder)
    style = _style(request)
    cues = tuple(_cues(line, style))
    subtitles.write_text(writers.srt(cues), encoding="utf-8")
    notes = (*narration.notes, *_shot_notes(request, line))
    first = File(plain.name, "clean"), File(subtitles.name, "captions")
    work.publish(Result(first, notes=notes))  # these outlast a missing font

    def on_progress(done: float) -> None:
        work.report("Adding the captions", done / line.seconds)

    media = await asyncio.to_thread(probe, plain)
    await on_video.prepare_burning(cues, style, media, work.scratch)
    async with work.cpu_turn("video"):
        await on_video.burn(plain, media, 0, line.seconds, captioned, work.scratch, on_progress)
    return Result((File(captioned.name), *first), notes=notes)


async def _soundtrack(request: NarratedClip, line: Timeline, scratch: Path) -> Path:
    voice, mixed = scratch / "voice.wav", scratch / "mixed.wav"
    await mix.write_mix(line.sound, request.speech.rate, voice, scratch)
    if not request.music:
        return voice
    await music.duck_under(voice, request.music, line.seconds, mixed)
    return mixed


def _style(request: NarratedClip) -> shaping.Style:
    usual = shaping.style_for(request.speech.language(request.speech.passages[0]))
    if request.format.captions == "standard":
        return usual
    social = shaping.STYLES["social"]
    # Chinese characters are twice as wide.
    return replace(social, width=social.width // 2) if usual == shaping.STYLES["cjk"] else social


def _cues(line: Timeline, style: shaping.Style) -> Iterator[Segment]:
    """None lingers into the next line's shot."""
    began = 0.0
    for spoken, cut in line.scenes:
        for cue in shaping.shape(spoken, style):
            yield replace(cue, start=max(cue.start, began), end=min(cue.end, cut))
        began = cut


def _shot_notes(request: NarratedClip, line: Timeline) -> Iterator[str]:
    for number, (shot, frames) in enumerate(zip(request.shots, line.frames, strict=True), 1):
        if generation := shot.generation:
            yield from (f"Shot {number}: {note}" for note in generation.notes)
            if not shot.move and (held := frames / FPS - generation.num_frames / generation.fps) > 0.5:
                yield f"Shot {number} holds its last frame for {held:.1f} s; split its words to avoid that."
