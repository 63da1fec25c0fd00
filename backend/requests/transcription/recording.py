"""A file that is known to hold sound within the host's limits."""

from dataclasses import dataclass
from pathlib import Path

from backend.errors import Refused
from backend.media.audio import choose_track
from backend.media.probe import Media, measure, probe
from backend.settings import Settings


@dataclass(frozen=True)
class Recording:
    path: Path
    media: Media
    track: int  # from 0
    seconds: float | None  # by the file's own word; the decoder has the last one


def recording(path: Path, settings: Settings, track: int | None = None) -> Recording:
    """`track` counts from 1, as people do. None means the file's default."""
    if path.is_file():
        check_size(path.name, path.stat().st_size, settings)
    media = probe(path)
    chosen = choose_track(path, media, None if track is None else track - 1)
    seconds = media.duration or measure(path, chosen, at_most=settings.max_audio_hours * 3600 + 1)
    check_length(path.name, seconds or 0, settings)
    return Recording(path.absolute(), media, chosen, seconds)


def check_size(name: str, size: int, settings: Settings) -> None:
    if size > settings.max_upload_gb * 1e9:
        raise Refused(
            f"{name} is over the limit of {settings.max_upload_gb:g} GB; send its sound alone, or in parts."
        )


def check_length(name: str, seconds: float, settings: Settings) -> None:
    hours = settings.max_audio_hours
    if seconds > hours * 3600:
        limit = f"{hours:g} hours" if hours > 1 else f"{hours * 60:g} minutes"
        raise Refused(f"{name} is longer than the limit of {limit}; split it into shorter parts.")
