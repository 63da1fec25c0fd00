"""Turns a storyboard into a request, and checks it against the rules of every model that it needs."""

import filecmp
import math
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from backend.errors import Refused
from backend.features.clip.request import (
    END_CARD_PAUSE,
    FASTEST_PACE,
    MAX_PUBLIC_SECONDS,
    MAX_SECONDS,
    MAX_TEXT,
    Format,
    NarratedClip,
    Shot,
)
from backend.features.clip.samples import sample
from backend.features.clip.storyboard import Motion, Panel, check_count
from backend.features.speech.markup import parse_prose
from backend.features.speech.request import SpeechOptions, SpeechRequest, check_size, speech_request
from backend.features.speech.sentences import clean
from backend.features.speech.voice import Voice
from backend.features.transcription.recording import Recording, recording
from backend.features.visual import framing
from backend.features.visual import request as visual
from backend.features.visual.generation import Generation
from backend.features.visual.options import MAX_VARIATIONS, VisualOptions
from backend.features.visual.pan_zoom import screen_size
from backend.media import provenance
from backend.media.audio import music
from backend.media.captions.transcript import join_lines
from backend.media.image import pictures
from backend.media.probe import probe
from backend.media.text.reading.lexicon import Lexicon
from backend.media.video.look import Look
from backend.media.video.pan_zoom import Move
from backend.models.registry import Registry
from backend.models.roles.visual import Quality
from backend.settings import Settings

_COMES_TO_LIFE = "The scene comes to life with subtle, natural motion"


def clip_request(
    registry: Registry,
    panels: Sequence[Panel],
    voice: Voice | None,
    format: Format,
    tune: Path | None = None,
    lexicon: Lexicon | None = None,
    look: Look | None = None,
    voice_over: Path | None = None,
) -> NarratedClip:
    if not panels:
        raise Refused("There is nothing to show; give photos or footage, or a prompt for each shot.")
    check_count(len(panels))
    check_size(sum(len(panel.words) for panel in panels), registry.settings)
    shots, look = [], (look or Look()).checked()
    ratio = format.ratio or _ratio_of(panels, look, registry.settings)
    for index, panel in enumerate(panels):
        try:
            shots.append(_shot(panel, index, ratio, format, look, registry))
        except Refused as error:
            raise Refused(f"Shot {index + 1}: {str(error).removeprefix('Line 1: ')}") from error
    recorded = _voice_over(voice_over, registry) if voice_over else None
    is_spoken = not recorded and any(shot.panel.words.strip() and not shot.is_pause for shot in shots)
    speech = _speech(shots, voice, lexicon, registry) if is_spoken else None
    if format.end_card:
        shots.append(
            Shot(Panel(photo=look.logo, text=format.end_card), (END_CARD_PAUSE,), "still", None, "end card")
        )
    if tune:
        music.check(tune)
    files = filter(None, (voice_over, tune, *(panel.photo for panel in panels)))
    is_generated = (
        is_spoken or any(shot.generation for shot in shots) or any(map(provenance.is_generated, files))
    )
    size = screen_size(format.resolution, ratio)
    clip = NarratedClip(tuple(shots), speech, size, format, tune, look, recorded, is_generated)
    if recorded and not any(map(clip.takes_narration, shots)):
        raise Refused("Every shot is a pause, so the voice-over has no place; remove a [pause].")
    _check_limits(clip, registry)
    return clip


def _speech(
    shots: Sequence[Shot], voice: Voice | None, lexicon: Lexicon | None, registry: Registry
) -> SpeechRequest:
    script = "\n\n".join(_narration(shot.panel.words) for shot in shots)
    speech = speech_request(registry, script, voice, options=SpeechOptions(plain=True), lexicon=lexicon)
    if len(speech.lines) != sum(len(shot.pauses) - 1 for shot in shots):
        raise Refused("A clip's words are prose and pauses; remove its code.")
    return speech


def _voice_over(path: Path, registry: Registry) -> Recording:
    registry.enhancer().required()
    return recording(path, registry.settings)


def check_visual(path: Path, settings: Settings) -> float:
    """Refuses what is neither a picture nor a video. Returns its width over its height."""
    if pictures.is_picture(path):
        width, height = sample(path).size
        return width / height
    picture = _footage(path, path.stat().st_mtime_ns, settings).media.picture
    assert picture
    return picture.aspect


@lru_cache(maxsize=64)
def _footage(path: Path, _modified: int, settings: Settings) -> Recording:
    with suppress(Refused):
        if probe(path).picture:
            return recording(path, settings, needs_sound=False)
    raise Refused(
        f"{path.name} is neither a picture nor a video within the limits; use a JPEG, PNG, HEIC or MP4 file."
    )


def _ratio_of(panels: Sequence[Panel], look: Look, settings: Settings) -> str:
    """Picks the shape nearest the first photo's, but not 4:5: most apps want a phone's photos at 9:16."""
    first = next((panel.photo for panel in panels if panel.photo and not _is_logo(panel, look)), None)
    return (
        framing.nearest_ratio((round(1000 * check_visual(first, settings)), 1000), ("9:16", "1:1", "16:9"))
        if first
        else "9:16"
    )


def _is_logo(panel: Panel, look: Look) -> bool:
    """Recognises the brand's logo, a file named "logo", or a cut-out that was given no motion."""
    if not (panel.photo and panel.photo.is_file() and pictures.is_picture(panel.photo)):
        return False
    is_named = re.search(r"(?<![a-z])logo(?![a-z])", panel.photo.stem.lower())
    is_brands = look.logo and filecmp.cmp(panel.photo, look.logo, shallow=False)
    return bool(is_named or is_brands or (panel.motion is None and pictures.is_cut_out(panel.photo)))


def _shot(panel: Panel, index: int, ratio: str, format: Format, look: Look, registry: Registry) -> Shot:
    if len(panel.text) > MAX_TEXT:
        raise Refused(f"Its text is over {MAX_TEXT} characters; shorten it.")
    if not all(0 <= share <= 1 for share in panel.focus):
        raise Refused("Its focal point is outside the picture; give two shares from 0 to 1.")
    if panel.photo:
        check_visual(panel.photo, registry.settings)
    elif not panel.prompt.strip():
        raise Refused("There is nothing to show; add a photo, or write a prompt.")
    pauses, said = _parsed(panel.words)
    if panel.photo and not pictures.is_picture(panel.photo):
        footage = _footage(panel.photo, panel.photo.stat().st_mtime_ns, registry.settings)
        seconds = footage.seconds or 0
        has_sound = bool(panel.sound and footage.media.tracks and seconds)
        return Shot(panel, pauses, None, None, "footage", seconds=seconds, has_sound=has_sound, said=said)
    if _is_logo(panel, look):
        return Shot(panel, pauses, "still", None, "logo", said=said)
    move = _move(panel.motion or format.motion, index, registry)
    generation = None
    if not (move and panel.photo):
        generation = _generation(panel, ratio, format.quality, registry, is_still=bool(move))
    return Shot(panel, pauses, move, generation, said=said)


def _move(
    motion: Motion | Literal["pan zoom"] | None, index: int, registry: Registry
) -> Literal["still", Move] | None:
    if motion == "animate" or (motion is None and not registry.video().obstacle):
        return None
    if motion is None or motion == "pan zoom":
        # Zooming in and out by turns keeps the subject central, and lets one photo run on through a cut.
        return "zoom out" if index % 2 else "zoom in"
    return motion


def _generation(panel: Panel, ratio: str, quality: Quality, registry: Registry, is_still: bool) -> Generation:
    prompt = panel.prompt.strip() or _COMES_TO_LIFE
    values = {"prompt": prompt, "ratio": ratio.replace("4:5", "3:4"), "quality": quality, "fit": panel.fit}
    # With a random seed, every edit would generate every shot again.
    values["seed"] = str(zlib.crc32(ascii((prompt, panel.take)).encode()))
    if is_still:
        values |= {"output": "image", "quality": "draft" if quality == "quick" else quality}
        if quality == "final" and not registry.image().family.runner:
            values["resolution"] = "720p"
    request = visual.normalize(VisualOptions.read(values), registry, [panel.photo] if panel.photo else [])
    assert isinstance(request, Generation)
    return replace(request, focus=panel.focus)


def _narration(words: str) -> str:
    """Drops a list's number, so that the words read the same alone as among the others."""
    return re.sub(r"^\d{1,3}[.)] ", "", clean(words))


def _parsed(words: str) -> tuple[tuple[float, ...], str]:
    """Returns the silence before each line and after the last, and the lines."""
    script = parse_prose(_narration(words))
    pauses = *(line.pause for line in script.lines), script.closing_pause
    return pauses, join_lines(line.text for line in script.lines)


def _check_limits(clip: NarratedClip, registry: Registry) -> None:
    settings, seconds = registry.settings, max(clip.expected_seconds, clip.narration_seconds)
    if seconds > (longest := MAX_PUBLIC_SECONDS if settings.public else MAX_SECONDS):
        raise Refused(f"The clip would last about {seconds:.0f} s; shorten it to under {longest} s.")
    # The estimate is rough, so only the job can refuse words that nearly fit.
    if (
        clip.speech
        and (length := clip.format.length)
        and clip.narration_seconds > 1.5 * FASTEST_PACE * length
    ):
        raise Refused(
            f"The words take about {clip.narration_seconds:.0f} s, and the length is {length:g} s; "
            "cut some, or give a longer length."
        )
    framing.check_megapixels(max(clip.sizes.values(), key=math.prod), settings)
    if settings.public and sum(bool(shot.generation) for shot in clip.shots) > MAX_VARIATIONS:
        raise Refused(
            f"This studio generates {MAX_VARIATIONS} shots of a clip at most; pan and zoom over photos."
        )
