"""What a picture or video model can be asked for, and what it gets when nothing is said."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Output = Literal["image", "video"]
Quality = Literal["draft", "final"]


@dataclass(frozen=True)
class Preset:
    resolution: str
    steps: int


@dataclass(frozen=True)
class Painting:
    presets: Mapping[Quality, Preset]
    ratio: str
    guidance: float
    max_steps: int
    shift: float | None = None  # None: the model has no such control
    negative: Mapping[str, tuple[str, ...]] | None = None  # likewise
    structured: bool = False  # it reads JSON captions, not prose
