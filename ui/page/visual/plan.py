"""Says, as a person types, what will really be made and how long it should take."""

import json
from collections.abc import Callable
from contextlib import suppress
from html import escape

from backend.errors import QuartetError, Refused
from backend.features.visual.generation import Generation
from backend.features.visual.options import VisualOptions
from backend.features.visual.progress import roughly
from backend.features.visual.request import Request
from backend.studio import Studio

_MODES = {
    "t2i": "Image",
    "t2v": "Text to video",
    "ti2v": "Picture to video",
    "pan-zoom": "Pan and zoom, no model",
}


def facts(request: Request) -> str:
    extends = isinstance(request, Generation) and request.extends
    parts = [f"{request.width} × {request.height}"]
    if request.mode != "t2i":
        frames = request.num_frames - 1 if extends else request.num_frames  # it opens on the clip's last
        more = " more" if extends else ""
        parts += [f"{frames}{more} frames at {request.fps} fps", f"{frames / request.fps:.2f} s"]
    if isinstance(request, Generation):
        parts.append(f"{request.steps} steps")
    return (
        f'<p class="facts"><b>{"Extension" if extends else _MODES[request.mode]}</b> {" · ".join(parts)}</p>'
    )


def advice(studio: Studio, request: Generation, normalize: Callable[[VisualOptions], Request]) -> str:
    lines = [*request.notes, studio.download_notice(request.model), _estimates(studio, request, normalize)]
    return "".join(f'<p class="note">{escape(line)}</p>' for line in lines if line)


def obstacle(refusal: QuartetError) -> str:
    """Quieter than a job's error, since the person may be halfway through typing."""
    return f'<p class="facts obstacle">{escape(str(refusal))}</p>'


def readable(caption: str) -> str:
    with suppress(ValueError):  # prose is shown as it is
        return json.dumps(json.loads(caption), ensure_ascii=False, indent=2)
    return caption


def _estimates(studio: Studio, request: Generation, normalize: Callable[[VisualOptions], Request]) -> str:
    said = []
    for quality in request.can.presets:
        with suppress(Refused):  # one preset may be past the host's limits
            preset = normalize(request.options.changed({"quality": quality}))
            if isinstance(preset, Generation) and (seconds := studio.estimate(preset)):
                said.append(f"{quality.capitalize()} takes about {roughly(seconds * len(preset.seeds))}.")
    return " ".join(said) or "Time estimates appear after the first job."
