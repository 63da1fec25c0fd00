"""A storyboard with its voice and format, checked against the rules of every model that it needs."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, get_args

from backend.engine.model import Model
from backend.errors import Refused
from backend.features.clip.storyboard import Motion, Panel, check_count
from backend.features.speech.request import Options, SpeechRequest, check_size, speech_request
from backend.features.speech.script import parse_script
from backend.features.speech.sentences import clean, expected_seconds
from backend.features.speech.voice import Voice
from backend.features.visual import framing
from backend.features.visual import request as visual
from backend.features.visual.generation import Generation
from backend.features.visual.options import MAX_VARIATIONS, Choice, Typed, VisualOptions
from backend.features.visual.pan_zoom import screen_size
from backend.media import music, pictures
from backend.media.pan_zoom import Move
from backend.media.pictures import Size
from backend.media.reading.lexicon import Lexicon
from backend.models.registry import Registry
from backend.models.roles.visual import Quality

MAX_SECONDS, MAX_PUBLIC_SECONDS = 600, 90

Ratio = Literal["9:16", "1:1", "16:9"]
Resolution = Literal["192p", "480p", "720p", "1080p"]
Captions = Literal["social", "standard"]

_COMES_TO_LIFE = "The scene comes to life with subtle, natural motion"


class Format(Typed):
    ratio: Choice[Ratio] | None = None  # None: as the first photo is, or else portrait
    resolution: Choice[Resolution] = "720p"
    captions: Choice[Captions] = "social"
    motion: Choice[Literal[Motion, "pan zoom"]] | None = None  # for the shots that name none
    quality: Choice[Quality] = "final"  # of what a model paints


@dataclass(frozen=True)
class Shot:
    panel: Panel
    pauses: tuple[float, ...]  # the silence before each of its lines, and after the last
    move: Move | None  # None: the video model animates it
    generation: Generation | None  # its picture, or its clip at the longest


@dataclass(frozen=True)
class NarratedClip:
    kind: ClassVar = "NarratedClip"
    shots: tuple[Shot, ...]
    speech: SpeechRequest
    size: Size
    format: Format
    music: Path | None

    @property
    def title(self) -> str:
        return self.speech.title

    @property
    def expected_seconds(self) -> float:
        """Of speech and pauses, before any is spoken."""
        spoken = sum(expected_seconds(line.text) for line in self.speech.lines)
        return spoken + sum(sum(shot.pauses) for shot in self.shots)

    @property
    def models(self) -> set[Model]:
        """Those that paint its shots."""
        return {shot.generation.model for shot in self.shots if shot.generation}


def clip_request(
    registry: Registry,
    panels: Sequence[Panel],
    voice: Voice | None,
    format: Format,
    tune: Path | None = None,
    lexicon: Lexicon | None = None,
) -> NarratedClip:
    check_count(len(panels))
    check_size(sum(len(panel.words) for panel in panels), registry.settings)
    ratio = format.ratio or _ratio_of(panels)
    shots = []
    for index, panel in enumerate(panels):
        try:
            shots.append(_shot(panel, index, ratio, format, registry))
        except Refused as error:
            raise Refused(f"Shot {index + 1}: {str(error).removeprefix('Line 1: ')}") from error
    script = "\n\n".join(map(_narration, (panel.words for panel in panels)))
    speech = speech_request(registry, script, voice, options=Options(plain=True), lexicon=lexicon)
    if len(speech.lines) != sum(len(shot.pauses) - 1 for shot in shots) or any(
        line.at is not None for line in speech.lines
    ):
        raise Refused("A clip's words are prose and pauses; remove its code and each [at ...].")
    clip = NarratedClip(tuple(shots), speech, screen_size(format.resolution, ratio), format, tune)
    _check_limits(clip, registry)
    if tune:
        music.check(tune)
    return clip


def _ratio_of(panels: Sequence[Panel]) -> str:
    photo = next((panel.photo for panel in panels if panel.photo), None)
    return framing.nearest_ratio(pictures.measure(photo), get_args(Ratio)) if photo else "9:16"


def _shot(panel: Panel, index: int, ratio: str, format: Format, registry: Registry) -> Shot:
    if panel.photo:
        pictures.measure(panel.photo)
    elif not panel.prompt.strip():
        raise Refused("There is nothing to show; add a photo, or write a prompt.")
    move = _move(panel.motion or format.motion, index, registry)
    generation = None
    if not (move and panel.photo):
        generation = _generation(panel, ratio, format.quality, registry, is_still=bool(move))
    return Shot(panel, _pauses(panel.words), move, generation)


def _move(motion: Motion | Literal["pan zoom"] | None, index: int, registry: Registry) -> Move | None:
    if motion == "animate" or (motion is None and not registry.video().obstacle):
        return None
    if motion is None or motion == "pan zoom":
        # In and out by turns: the subject stays central, and one photo runs on through a cut.
        return "zoom out" if index % 2 else "zoom in"
    return motion


def _generation(panel: Panel, ratio: str, quality: Quality, registry: Registry, is_still: bool) -> Generation:
    prompt = panel.prompt.strip() or _COMES_TO_LIFE
    values = {"prompt": prompt, "ratio": ratio, "quality": quality, "fit": panel.fit}
    # Not a random seed, or every edit would paint every shot again.
    values["seed"] = str(zlib.crc32(ascii((prompt, panel.take)).encode()))
    if is_still:
        values["output"] = "image"
        if quality == "final" and not registry.image().family.runner:
            values["resolution"] = "720p"
    request = visual.normalize(VisualOptions.read(values), registry, [panel.photo] if panel.photo else [])
    assert isinstance(request, Generation)
    return request


def _narration(words: str) -> str:
    """Without a list's number, so that it reads the same alone as among the others."""
    return re.sub(r"^\d{1,3}[.)] ", "", clean(words))


def _pauses(words: str) -> tuple[float, ...]:
    """A line is added, so that a shot of nothing but a pause can be read like any other."""
    *lines, added = parse_script(f"{_narration(words)}\n\nEnd.", plain=True).lines
    return *(line.pause for line in lines), added.pause if added.scripted_pause else 0.0


def _check_limits(clip: NarratedClip, registry: Registry) -> None:
    settings, seconds = registry.settings, clip.expected_seconds
    if seconds > (longest := MAX_PUBLIC_SECONDS if settings.public else MAX_SECONDS):
        raise Refused(f"The clip would last about {seconds:.0f} s; shorten the script to under {longest} s.")
    if settings.max_megapixels and clip.size[0] * clip.size[1] > settings.max_megapixels * 1024**2:
        raise Refused(
            f"This studio allows at most {settings.max_megapixels:g} megapixels; lower the resolution."
        )
    if settings.public and sum(bool(shot.generation) for shot in clip.shots) > MAX_VARIATIONS:
        raise Refused(
            f"This studio generates {MAX_VARIATIONS} shots of a clip at most; pan and zoom over photos."
        )
