"""Piper: stock voices, always on the CPU."""

import re

from backend.catalog.model import Family, Model
from backend.catalog.speech import Abilities
from backend.errors import Refused

DEFAULT = "en_US-john-medium"

FAMILY = Family(label="Piper", memory_gib=0.6, runner="backend.engine.runners.piper", slots=2)

ABILITIES = Abilities(rate=22050, controls=("speed",))

# The voices that the page lists. Any other of Piper's can be named.
FEATURED = {
    "en_US-john-medium": "John · US English",
    "en_US-ljspeech-medium": "Linda · US English",
    "en_GB-cori-high": "Cori · British English",
}

_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


def spelled(name: str) -> str | None:
    """The name in Piper's own case, if it has the form of one."""
    if _NAME.fullmatch(name):
        return name
    language, _, rest = name.strip().lower().partition("_")
    name = f"{language}_{rest[:2].upper()}{rest[2:]}"
    return name if _NAME.fullmatch(name) else None


def voice(name: str) -> Model:
    """The voice that Piper calls `name`: one folder of its shared repository."""
    match = _NAME.fullmatch(name)
    if not match:
        raise Refused(f"There is no stock voice called {name!r}; use a Piper name such as {DEFAULT}.")
    locale, language, speaker, quality = match.groups()
    stem = f"{language}/{locale}/{speaker}/{quality}/{name}"
    files = (f"{stem}.onnx", f"{stem}.onnx.json")
    return Model(FAMILY, name, slots=FAMILY.slots, repo="rhasspy/piper-voices", files=files)
