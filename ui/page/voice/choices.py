"""The one list of voices that the tab offers: saved, stock, and the clip that is not saved yet."""

from backend.features.speech.library import Library
from backend.features.speech.voice import STOCK_VOICES

# No saved voice can be called this: names lose their outer spaces.
UNSAVED = " unsaved"

Choices = list[tuple[str, str]]  # a label and a name

STOCK: Choices = [(f"{label} (stock)", name) for name, label in STOCK_VOICES.items()]


def voice_choices(library: Library) -> Choices:
    saved = [(record.name, record.name) for record in library.records()]
    return [*saved, *STOCK, ("New clone (not saved)", UNSAVED)]
