"""The `inspect` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from backend.errors import Refused
from backend.features.speech.inspection import Inspection
from backend.features.transcription.recording import recording
from backend.media import provenance
from backend.settings import load_settings
from ui.cli import jobs


def inspect(file: Annotated[Path, Argument(help="Sound, video, or a PNG.")]) -> None:
    """Tell whether a file holds cloned speech, and how it is labelled."""
    if not file.is_file():
        raise Refused(f"{file} is not a file; check the path.")
    tags = provenance.read(file) or provenance.Tags()
    found = {"Label": tags.label, "Settings": tags.settings}
    if (
        file.suffix.lower() != ".png"
        and (source := recording(file, load_settings(), needs_sound=False)).media.tracks
    ):
        with jobs.open_studio() as studio:
            result = jobs.follow(studio, Inspection(source)).result
        found["Watermark"] = result.text if result else ""
    print("\n".join(f"{name}: {value}" for name, value in found.items() if value) or "Label: none")
