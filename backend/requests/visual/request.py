"""The one entry to these rules: picks the model, and holds the request to this host's limits."""

from collections.abc import Sequence
from pathlib import Path

from backend.catalog import diffusers, lingbot
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.errors import Refused
from backend.requests.visual import generation, memory, pan_zoom
from backend.requests.visual.ask import Ask
from backend.requests.visual.generation import Generation
from backend.requests.visual.pan_zoom import PanZoom
from backend.settings import Settings

Request = Generation | PanZoom


def normalize(
    ask: Ask,
    lineup: Lineup,
    references: Sequence[Path] = (),
    extends: Path | None = None,
    model_name: str | None = None,
) -> Request:
    request: Request
    if ask.pan_zoom:
        request = pan_zoom.normalize(ask, [*references, extends] if extends else references)
    else:
        model = lineup.video(model_name) if ask.output == "video" else lineup.image(model_name)
        request = generation.normalize(ask, model, references, extends)
        if lineup.card_gib and model.pool == "gpu":
            request = memory.suited_to_card(request, lineup.card_gib)
    _check_limits(request, lineup.settings)
    return request


def download_notice(model: Model) -> str:
    """What to tell a person before a model's first use."""
    gigabytes = {diffusers.DEFAULT: diffusers.DOWNLOAD_GB, lingbot.DEFAULT: lingbot.DOWNLOAD_GB}.get(
        model.name
    )
    size = f"about {gigabytes} GB" if gigabytes else "usually several GB"
    return f"The first job downloads {model.name} ({size})."


def _check_limits(request: Request, settings: Settings) -> None:
    limits = {
        "megapixels": (request.width * request.height / 1e6, settings.max_megapixels),
        "frames": (request.num_frames, settings.max_frames),
        "steps": (request.steps if isinstance(request, Generation) else 0, settings.max_steps),
    }
    for unit, (asked, limit) in limits.items():
        if limit and asked > limit:
            raise Refused(f"That is {round(asked, 2):g} {unit}; this studio allows at most {limit:g}.")
