"""Piper: stock voices, always on the CPU."""

import re

from backend.catalog.model import Family, Model
from backend.errors import Refused

DEFAULT = "en_US-john-medium"

FAMILY = Family(label="Piper", memory_gib=0.4, runner="backend.engine.runners.piper")


def voice(name: str) -> Model:
    """The voice that Piper calls `name`: one folder of its shared repository."""
    match = re.fullmatch(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)", name)
    if not match:
        raise Refused(f"There is no stock voice called {name!r}; use a Piper name such as {DEFAULT}.")
    locale, language, speaker, quality = match.groups()
    stem = f"{language}/{locale}/{speaker}/{quality}/{name}"
    return Model(FAMILY, name, repo="rhasspy/piper-voices", files=(f"{stem}.onnx", f"{stem}.onnx.json"))
