"""Speaks each slide's notes, and shows the slide for as long."""

import asyncio
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from backend.errors import Refused
from backend.features.details import ENDINGS
from backend.features.lesson.deck import DeckConversion, convert, slide_count, titles_in
from backend.features.lesson.layout import SlideFrame
from backend.features.lesson.notes import is_presentation
from backend.features.lesson.request import (
    AFTER_WORDS,
    BEFORE_WORDS,
    DRAWN_DECK,
    WITHOUT_WORDS,
    Lesson,
    Slide,
)
from backend.features.speech.task import NarratedLine, narrate
from backend.features.tasks import task
from backend.file_names import title_stem
from backend.files import digest_of, link
from backend.jobs.job import File, Result
from backend.jobs.work import Work
from backend.media import provenance
from backend.media.audio.mix import SPEECH_AAC
from backend.media.captions import ass, shaping, writers
from backend.media.captions.chapters import Chapter, chapter_list, one_line, spans
from backend.media.captions.shift import moved
from backend.media.captions.transcript import Segment, clock, join_words
from backend.media.image import pdf_pages, pictures
from backend.media.image.pictures import Size
from backend.media.metadata import Metadata, TrackTags
from backend.media.timeline.document import AudioClip, AudioTrack, SubtitleTrack, Timeline
from backend.media.timeline.montage import Montage
from backend.media.timeline.render import render

FPS = 10  # Nothing moves but the captions.


@dataclass(frozen=True)
class _Showing:
    """A slide's time in the lesson."""

    start: float
    frames: int
    sound: list[AudioClip]
    cues: list[Segment]  # timed from its own start, so that a change elsewhere leaves its picture alone


@task
async def teach(request: Lesson, work: Work) -> Result:
    frame = SlideFrame(request.size, has_band=request.burns_captions, look=request.look)
    if request.burns_captions:
        said = (line.text for line in request.speech.lines)
        await ass.check_letters(said, request.look, work.scratch, ", or ask for the captions as a track")
    pdf = await _as_pdf(request, work)
    drawn = await _drawn_slides(pdf, len(request.slides), frame.room, work)
    narration = await narrate(request.speech, work)
    language = request.speech.language(request.speech.passages[0])
    takes = {take.line.text: take for take in narration.lines}
    shown = await asyncio.to_thread(list, _showings(request.slides, takes, shaping.style_for(language)))
    shots = await asyncio.to_thread(
        lambda: [
            frame.layout(slide, each.frames, each.cues) for slide, each in zip(drawn, shown, strict=True)
        ]
    )
    montage = Montage(request.size, FPS, shots)
    titles = [slide.title for slide in request.slides]
    chapters = _chapters(titles if any(titles) else await asyncio.to_thread(titles_in, pdf), shown)
    cues = [moved(cue, by=each.start) for each in shown for cue in each.cues]
    timeline = Timeline(
        montage=montage,
        audio=[AudioTrack([clip for each in shown for clip in each.sound])],
        subtitles=[] if request.burns_captions else [SubtitleTrack(cues)],
        metadata=Metadata(
            {"title": request.title, "comment": provenance.AI_GENERATED},
            audio=[TrackTags(language)],
            subtitles=[] if request.burns_captions else [TrackTags(language)],
            chapters=spans(chapters, montage.seconds),
        ),
    )
    stem = title_stem(request.title, "lesson")
    files = File(f"{stem}.mp4"), File(f"{stem}.srt", "captions"), File(stem + ENDINGS["chapters"], "report")
    video, captions, listed = (work.folder / file.name for file in files)

    def report(share: float) -> None:
        work.report(
            f"Filming the slides, {clock(share * montage.seconds)} of {clock(montage.seconds)}", share
        )

    async with work.cpu_turn("video"):
        kept_at = partial(work.kept_at, None)
        await render(timeline, video, work.scratch, report, sound_encoding=SPEECH_AAC, kept_at=kept_at)
    captions.write_text(writers.srt(cues), encoding="utf-8")
    listed.write_text(chapter_list(chapters), encoding="utf-8")
    return Result(files, notes=(*narration.notes, *_silent_slides(request.slides)))


async def _as_pdf(request: Lesson, work: Work) -> Path:
    if not is_presentation(request.deck):
        return request.deck
    result, folder = await work.step(convert, DeckConversion(request.deck))
    pdf = folder / result.files[0]
    if (count := await asyncio.to_thread(slide_count, pdf)) != len(request.slides):
        raise Refused(
            f"LibreOffice drew {count} of the {len(request.slides)} slides of {request.deck.name}; "
            "export it as a PDF, and give both files."
        )
    (kept := work.folder / DRAWN_DECK).unlink(missing_ok=True)  # A second try finds the first one's.
    return link(pdf, kept)


async def _drawn_slides(pdf: Path, count: int, room: Size, work: Work) -> list[Path]:
    def draw(number: int) -> bytes:
        return pictures.encode(pdf_pages.drawn(pdf, number, within=room))

    digest, paths = await asyncio.to_thread(digest_of, pdf), []
    async with work.cpu_turn("video"):
        for number in range(count):
            work.report(f"Drawing slide {number + 1} of {count}", number / count)
            key = "slide", digest, number, room
            await work.keep(None, key, partial(asyncio.to_thread, draw, number))
            paths.append(work.kept_at(None, key))
    return paths


def _showings(
    slides: Sequence[Slide], takes: Mapping[str, NarratedLine], style: shaping.Style
) -> Iterator[_Showing]:
    frames_before = 0
    for slide in slides:
        start, now, sound, said = frames_before / FPS, BEFORE_WORDS, [], []
        for line in slide.lines:
            take, now = takes[line.text], now + line.pause
            sound.append(AudioClip(take.file, 0, take.seconds, at=start + now))
            said.append(moved(Segment(0, take.seconds, join_words(take.words), take.words), by=now))
            now += take.seconds
        seconds = now + slide.closing_pause + AFTER_WORDS if said else slide.closing_pause or WITHOUT_WORDS
        frames = math.ceil(round(seconds * FPS, 4))
        cues = [replace(cue, end=min(cue.end, frames / FPS)) for cue in shaping.shape(said, style)]
        yield _Showing(start, frames, sound, cues)
        frames_before += frames


def _chapters(titles: Sequence[str], shown: Sequence[_Showing]) -> list[Chapter]:
    """A slide without a title, or with that of the one before, continues its chapter."""
    chapters = [Chapter(0, one_line(titles[0]) or "Intro")]
    for title, each in zip(map(one_line, titles), shown, strict=True):
        if title not in ("", chapters[-1].title):
            chapters.append(Chapter(each.start, title))
    return chapters


def _silent_slides(slides: Sequence[Slide]) -> Iterator[str]:
    numbers = [str(number) for number, slide in enumerate(slides, 1) if not slide.words.strip()]
    if numbers:
        which = f"Slide {numbers[0]} has" if len(numbers) == 1 else f"Slides {', '.join(numbers)} have"
        yield f"{which} no notes, and so {WITHOUT_WORDS:g} s of silence."
