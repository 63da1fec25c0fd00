"""Keeps LingBot's defaults within a small card, and warns of a chosen size that may not fit it."""

from collections.abc import Iterator
from dataclasses import replace

from backend.catalog import lingbot
from backend.media.pictures import Size
from backend.requests.visual import framing, structured
from backend.requests.visual.ask import Framing
from backend.requests.visual.generation import Generation

_SHORTEST = 9  # frames


def suited_to_card(request: Generation, card_gib: float) -> Generation:
    """The figures are estimates, so what a person chose is never refused or changed."""
    if lingbot.fits(request.size, request.num_frames, card_gib):
        return request
    fitting = next((option for option in _smaller(request) if lingbot.fits(*option, card_gib)), None)
    if not fitting:
        return _noted(request, "LingBot may not fit this GPU's memory at any size.")
    (width, height), frames = fitting
    described = f"{width}x{height}" + (f" and {frames} frames" if frames > 1 else "")
    given = structured.parse(request.ask.caption or request.ask.prompt)
    ask, inline = request.ask, given.framing if given else Framing()
    chose_size = ask.resolution or framing.exact_size(ask) or inline.has_size or request.extends
    if chose_size or (frames != request.num_frames and (ask.has_length or inline.has_length)):
        return _noted(request, f"This may not fit the GPU's memory; {described} should.")
    smaller = replace(request, width=width, height=height, num_frames=frames)
    return _noted(smaller, f"Made at {described}, to fit this GPU's memory.")


def _smaller(request: Generation) -> Iterator[tuple[Size, int]]:
    """Lower resolutions first, then shorter clips."""
    ratio = framing.nearest_ratio(request.size)
    sizes = [framing.asked_size(Framing(), resolution, ratio) for resolution in lingbot.RESOLUTIONS]
    for size in reversed(sizes):
        yield size, request.num_frames
    for frames in range(request.num_frames, _SHORTEST - 1, -lingbot.FRAME_STRIDE):
        yield sizes[0], frames


def _noted(request: Generation, note: str) -> Generation:
    return replace(request, notes=(*request.notes, note))
