"""The settings that a result carries inside it."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from backend.errors import Refused
from backend.media import provenance
from backend.requests.visual import structured
from backend.requests.visual.ask import Ask


class Recipe(BaseModel, frozen=True):
    mode: str
    model: str | None = None
    width: int
    height: int
    fps: int
    num_frames: int
    seed: int | None = None
    steps: int | None = None
    guidance: float | None = None
    shift: float | None = None
    prompt: str | None = None  # as the model read it
    negative_prompt: str | None = None
    ask: Ask  # as the person gave it

    def dump(self) -> str:
        return self.model_dump_json(exclude_none=True)


def read(path: Path) -> Recipe | None:
    """None if the file is neither a PNG nor an MP4."""
    try:
        tags = provenance.read(path)
        return Recipe.model_validate_json(tags.settings) if tags else None
    except OSError as error:
        raise Refused(f"Cannot open {path.name} ({error.strerror}); check the path.") from error
    except ValidationError as error:
        raise Refused(
            f"{path.name} holds no Quartet settings; use a PNG or an MP4 just as it was downloaded."
        ) from error


def ask_in(path: Path) -> Ask:
    """What a file asks for: a result's own settings, or the prompt in a text or JSON file."""
    made = read(path)
    return made.ask if made else Ask.read({"prompt": structured.read_file(path)})
