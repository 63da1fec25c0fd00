"""Turns the several ways to say a size or a length into pixels and frames."""

import math
from typing import get_args

from backend.errors import Refused
from backend.features.visual.options import MAX_FRAMES, Framing, Ratio
from backend.media.image.pictures import Size
from backend.models.roles.visual import Abilities
from backend.settings import Settings


def is_allowed(size: Size, settings: Settings) -> bool:
    return math.prod(size) <= (settings.max_megapixels or math.inf) * 1024**2


def check_megapixels(size: Size, settings: Settings) -> None:
    if not is_allowed(size, settings):
        raise Refused(
            f"This studio allows at most {settings.max_megapixels:g} megapixels; lower the resolution."
        )


def exact_size(framing: Framing) -> Size | None:
    ways = (framing.width or framing.height, framing.size, framing.resolution or framing.ratio)
    if sum(map(bool, ways)) > 1:
        raise Refused("The size is given twice; use one of width and height, WxH, or resolution and ratio.")
    if framing.width and framing.height:
        return framing.width, framing.height
    if framing.width or framing.height:
        raise Refused("Only one side of the size is given; give both width and height.")
    return framing.size


def asked_size(framing: Framing, resolution: str, ratio: str, can: Abilities) -> Size:
    """Reads a size from a form or a flag, where 16:9 is landscape. The arguments are the defaults."""
    size = exact_size(framing) or _preset(framing.resolution or resolution, framing.ratio or ratio, can)
    return _on_grid(size, can)


def prompt_size(framing: Framing, can: Abilities) -> Size:
    """Reads a size from a structured prompt, where vLLM-Omni takes a ratio as height:width."""
    if exact := exact_size(framing):
        return _on_grid(exact, can)
    if not (framing.resolution and framing.ratio):
        raise Refused("The prompt has only one of resolution and ratio; give both or neither.")
    height, width = _preset(framing.resolution, framing.ratio, can)
    return width, height


def nearest_ratio(size: Size, ratios: tuple[str, ...] = get_args(Ratio)) -> str:
    return min(ratios, key=lambda ratio: abs(math.log(proportion(ratio) * size[1] / size[0])))


def proportion(ratio: str) -> float:
    width, height = ratio.split(":")
    return int(width) / int(height)


def seconds_of(framing: Framing) -> float | None:
    if framing.seconds and framing.duration:
        raise Refused("Both seconds and duration are given; keep one.")
    return framing.seconds or framing.duration


def checked_frames(count: int, fps: int) -> int:
    if count < 2:
        raise Refused("A video needs at least two frames; make it longer, or make an image.")
    if count > MAX_FRAMES:
        raise Refused(f"That is {count} frames; ask for at most {MAX_FRAMES // fps} seconds at {fps} fps.")
    return count


def _preset(resolution: str, ratio: str, can: Abilities) -> Size:
    if resolution not in can.resolutions:
        raise Refused(f"This model makes no {resolution}; choose {' or '.join(can.resolutions)}.")
    short, wide, classic = can.resolutions[resolution]
    sides = {"1": short, "9": short, "3": short, "16": wide, "4": classic}
    width, height = ratio.split(":")
    return sides[width], sides[height]


def _on_grid(size: Size, can: Abilities) -> Size:
    stride = can.side_stride
    nearest = tuple((side + stride // 2) // stride * stride for side in size)
    if nearest != size:
        raise Refused(
            "{}x{} has a side that is not a multiple of {}; try {}x{}.".format(*size, stride, *nearest)
        )
    return size
