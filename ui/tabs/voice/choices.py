"""The one list of voices that the tab offers: saved, stock, and the clip that is not saved yet."""

import gradio as gr

from backend.catalog import piper
from backend.studio import Studio
from backend.voices.library import Library
from ui.visitors import owner_of

# No saved voice can be called this: names lose their outer spaces.
UNSAVED = " unsaved"

Choices = list[tuple[str, str]]  # a label and a name

STOCK: Choices = [(f"{label} (stock)", name) for name, label in piper.FEATURED.items()]


def library_of(studio: Studio, request: gr.Request) -> Library:
    return Library(studio.folder(owner_of(request)))


def voice_choices(library: Library) -> Choices:
    saved = [(record.name, record.name) for record in library.records()]
    return [*saved, *STOCK, ("New clone (not saved)", UNSAVED)]
