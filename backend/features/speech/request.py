"""A script with its voices, checked against every rule of their models."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

from backend.engine.model import Model
from backend.errors import Refused
from backend.features.speech import podcast
from backend.features.speech.script import NARRATOR, Line, Script, fold, parse_script
from backend.features.speech.style import style_notes
from backend.features.speech.voice import Voice, stock_voice
from backend.media.mix import FORMATS
from backend.models.registry import Registry
from backend.models.roles.speech import Style
from backend.settings import Settings

MAX_TAKES = 3
AUDITION = "Hello. This is how I sound when I read your words aloud."

# What a model says in one call: one line, or in podcast mode several.
Passage = tuple[Line, ...]


@dataclass(frozen=True)
class Options:
    style: Style = field(default_factory=Style)
    check: bool = True
    takes: int = MAX_TAKES  # at most, for each line
    podcast: bool = False  # the model speaks all the voices in one call
    plain: bool = False  # `Name:` is read aloud
    format: str = "wav"


@dataclass(frozen=True)
class SpeechRequest:
    kind: ClassVar = "SpeechRequest"
    passages: tuple[Passage, ...]
    cast: tuple[tuple[str, Voice], ...]  # each speaker's voice, in order of appearance
    options: Options
    closing_pause: float = 0.0
    notes: tuple[str, ...] = ()

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for passage in self.passages for line in passage)

    @property
    def title(self) -> str:
        return " ".join(line.text for line in self.lines[:3])

    @property
    def expected_seconds(self) -> float:
        return Script(self.lines, self.closing_pause).seconds

    @property
    def rate(self) -> int:
        """Samples a second: the best of its voices'."""
        return max(voice.can.rate for _, voice in self.cast)

    def models(self, registry: Registry) -> list[Model]:
        """Those that speak it and check it."""
        return [*(voice.model for _, voice in self.cast), *([registry.listener()] * self.options.check)]

    def language(self, passage: Passage) -> str:
        """A stock voice has one language. Clones speak English or Chinese."""
        voice = dict(self.cast)[passage[0].speaker]
        if voice.sample is None:
            return voice.model.name.partition("_")[0]
        return "zh" if any(re.search("[\u4e00-\u9fff]", line.text) for line in passage) else "en"


def speech_request(
    registry: Registry,
    text: str,
    voice: Voice | None = None,
    cast: Mapping[str, Voice] | None = None,
    options: Options | None = None,
) -> SpeechRequest:
    """`cast` gives voices to a script's names; `voice` says whatever has no name."""
    cast, options = cast or {}, options or Options()
    _check_options(options)
    check_size(len(text), registry.settings)
    script = parse_script(text, cast, plain=options.plain)
    _check_length(script, registry.settings)
    if not cast:
        voice = voice or stock_voice(registry)
    voices = _cast(script, voice, cast)
    notes = [*_unused(script, cast), *style_notes(options.style, voices.values())]
    if options.podcast:
        notes += podcast.check(voices)
    passages = _passages(script.lines, options)
    return SpeechRequest(passages, tuple(voices.items()), options, script.closing_pause, tuple(notes))


def audition_request(registry: Registry, voice: Voice) -> SpeechRequest:
    return speech_request(registry, AUDITION, voice, options=Options(check=False))


def retaken(request: SpeechRequest, counts: Mapping[str, int]) -> SpeechRequest:
    """`counts` says, by `Line.key`, how often a line has been asked for again."""
    lines = (replace(line, retakes=counts.get(line.key, line.retakes)) for line in request.lines)
    return replace(request, passages=_passages(lines, request.options))


def _passages(lines: Iterable[Line], options: Options) -> tuple[Passage, ...]:
    return podcast.passages(lines) if options.podcast else tuple((line,) for line in lines)


def _check_options(options: Options) -> None:
    if options.format not in FORMATS:
        raise Refused(f"Speech cannot be saved as {options.format!r}; choose from {', '.join(FORMATS)}.")
    if not 1 <= options.takes <= MAX_TAKES:
        raise Refused(f"A line cannot have {options.takes} takes; choose from 1 to {MAX_TAKES}.")


def check_size(characters: int, settings: Settings) -> None:
    if characters > settings.max_script_characters:
        raise Refused(f"The text is over {settings.max_script_characters:,} characters; split it into parts.")


def _check_length(script: Script, settings: Settings) -> None:
    if script.seconds > settings.max_audio_hours * 3600:
        raise Refused(f"The script would last over {settings.max_audio_hours:g} hours; split it into parts.")


def _cast(script: Script, voice: Voice | None, cast: Mapping[str, Voice]) -> dict[str, Voice]:
    given = {fold(name): chosen for name, chosen in cast.items()}
    voices = {}
    for line in script.lines:
        chosen = voice if line.speaker == NARRATOR else given.get(fold(line.speaker))
        if chosen is None and line.speaker == NARRATOR:
            raise Refused(
                f"Line {line.row} has no speaker; start it with a name and a colon, "
                "or choose a voice for text without a name."
            )
        if chosen is None:
            raise Refused(
                f"Line {line.row}: {line.speaker} has no voice; give that name a voice, "
                "or have the text read as plain text."
            )
        voices[line.speaker] = chosen
    return voices


def _unused(script: Script, cast: Mapping[str, Voice]) -> Iterator[str]:
    speakers = set(map(fold, script.speakers))
    return (f"{name} has a voice but no lines." for name in cast if fold(name) not in speakers)
