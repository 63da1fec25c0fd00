"""A request for a pan and zoom over a photo, which needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.catalog import lingbot
from backend.errors import Refused
from backend.media import pictures
from backend.media.pan_zoom import Move
from backend.media.pictures import Size
from backend.requests.visual import framing
from backend.requests.visual.ask import Ask
from backend.requests.visual.recipe import Recipe

SECONDS = 5
RESOLUTION = "720p"
# Free of the model's grid of 16, these are the sizes that screens have.
_SHORT_SIDES = {"192p": 192, "480p": 480, "720p": 720, "1080p": 1080, "2k": 1440, "4k": 2160}


@dataclass(frozen=True)
class PanZoom:
    picture: Path
    move: Move
    width: int
    height: int
    num_frames: int
    fps: int
    ask: Ask
    mode: str = "pan-zoom"

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def title(self) -> str:
        return f"{self.move.capitalize()} over {self.picture.name}"

    def recipe(self) -> Recipe:
        return Recipe(**vars(self))


def normalize(ask: Ask, references: Sequence[Path]) -> PanZoom:
    if ask.output == "image":
        raise Refused("Pan and zoom makes a video; ask for a video.")
    if len(references) != 1:
        raise Refused("Pan and zoom moves over a photo; add exactly one.")
    ratio = framing.nearest_ratio(pictures.measure(references[0]))
    width, height = framing.exact_size(ask) or screen_size(ask.resolution or RESOLUTION, ask.ratio or ratio)
    fps = ask.fps or lingbot.FPS
    count = ask.num_frames or round((framing.seconds_of(ask) or SECONDS) * fps)
    return PanZoom(
        picture=references[0],
        move=ask.pan_zoom or "zoom in",
        width=width // 2 * 2,  # H.264 for phones has even sides
        height=height // 2 * 2,
        num_frames=framing.checked_frames(count, fps),
        fps=fps,
        ask=ask,
    )


def screen_size(resolution: str, ratio: str) -> Size:
    short, proportion = _SHORT_SIDES[resolution], framing.proportion(ratio)
    long = round(short * max(proportion, 1 / proportion) / 2) * 2
    return (long, short) if proportion > 1 else (short, long)
