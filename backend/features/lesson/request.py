"""Slides with their notes and voice, checked against the limits of a lesson."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal, get_args

from backend.engine.model import Model
from backend.errors import Refused
from backend.features.lesson.notes import SlideNotes, check_characters
from backend.features.speech.markup import PROSE_ONLY, parse_prose
from backend.features.speech.request import SpeechOptions, SpeechRequest, speech_request
from backend.features.speech.script import Line, Script
from backend.features.speech.sentences import expected_seconds
from backend.features.speech.voice import Voice
from backend.features.visual.framing import check_megapixels, is_allowed
from backend.features.visual.pan_zoom import screen_size
from backend.media.captions.chapters import one_line
from backend.media.image.pictures import Size
from backend.media.text.reading.lexicon import Lexicon
from backend.media.text.reading.markdown import has_code
from backend.media.video.look import Look
from backend.models.registry import Registry
from backend.settings import Settings

Resolution = Literal["480p", "720p", "1080p"]

BEFORE_WORDS, AFTER_WORDS, WITHOUT_WORDS = 0.6, 0.8, 3.0  # seconds
_MOST_MINUTES, _MOST_MINUTES_IN_PUBLIC = 180, 10
DRAWN_DECK = "slides/deck.pdf"  # This file of the job holds a presentation as LibreOffice drew it.
_LONGEST_TITLE = 200  # characters


@dataclass(frozen=True)
class Slide:
    title: str
    words: str  # as they were typed
    lines: tuple[Line, ...]
    closing_pause: float


@dataclass(frozen=True)
class Lesson:
    kind: ClassVar = "Lesson"
    deck: Path
    slides: tuple[Slide, ...]
    speech: SpeechRequest  # It has each sentence once, so that no slide's takes depend on another's.
    size: Size
    burns_captions: bool
    look: Look
    given_title: str

    @property
    def title(self) -> str:
        return self.given_title or self.slides[0].title or self.deck.stem

    def models(self, registry: Registry) -> list[Model]:
        return self.speech.models(registry)


def lesson_request(
    registry: Registry,
    deck: Path,
    notes: Sequence[SlideNotes],
    *,
    voice: Voice | None,
    lexicon: Lexicon | None,
    look: Look,
    title: str,
    size: Size,
    burns_captions: bool,
) -> Lesson:
    check_characters(sum(len(each.words) for each in notes))
    try:
        slides = tuple(_slide(each, number) for number, each in enumerate(notes, 1))
        distinct: dict[str, Line] = {}
        for line in (line for slide in slides for line in slide.lines):
            distinct.setdefault(line.text, replace(line, repeat=0))
        if not distinct:
            raise Refused("No slide has any notes to speak; write some, or give a script as text.")
        _check_length(slides, registry.settings)
        script = Script(tuple(distinct.values()))
        speech = speech_request(registry, script, voice, options=SpeechOptions(plain=True), lexicon=lexicon)
    except Refused as error:
        # Each line's row is the number of its slide.
        raise Refused(re.sub(r"^Line\b", "Slide", str(error))) from error
    return Lesson(deck, slides, speech, size, burns_captions, look, one_line(title))


def expected_length(notes: Iterable[str]) -> float:
    """Estimates a lesson's seconds without parsing it, since the page asks at every edit."""
    return sum(
        BEFORE_WORDS + expected_seconds(words) + AFTER_WORDS if words.strip() else WITHOUT_WORDS
        for words in notes
    )


def _slide(notes: SlideNotes, number: int) -> Slide:
    try:
        if has_code(notes.words):
            raise Refused(PROSE_ONLY)
        script = parse_prose(notes.words)
    except Refused as error:
        raise Refused(f"Slide {number}: {re.sub(r'^Line [0-9]+: ', '', str(error))}") from error
    return Slide(
        title=one_line(notes.title)[:_LONGEST_TITLE],
        words=notes.words,
        lines=tuple(replace(line, row=number) for line in script.lines),
        closing_pause=script.closing_pause,
    )


def frame_size(resolution: Resolution | None, settings: Settings) -> Size:
    """Without a resolution, it is the highest that the studio allows."""
    sizes = [screen_size(each, "16:9") for each in ([resolution] if resolution else get_args(Resolution))]
    check_megapixels(min(sizes), settings)
    return max(size for size in sizes if is_allowed(size, settings))


def _check_length(slides: Sequence[Slide], settings: Settings) -> None:
    minutes = sum(Script(slide.lines, slide.closing_pause).seconds for slide in slides) / 60
    if minutes > (most := _MOST_MINUTES_IN_PUBLIC if settings.public else _MOST_MINUTES):
        raise Refused(f"The lesson would last about {minutes:.0f} minutes; split it into parts under {most}.")
