"""The storyboard. The browser edits its cards (assets/js/storyboard.js); their photos stay on the server."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import gradio as gr
from pydantic import BaseModel, TypeAdapter, ValidationError

from backend.errors import Refused
from backend.features.clip.storyboard import Motion, Panel, arrange
from backend.media import pictures
from backend.media.pan_zoom import Move
from backend.media.pictures import Fit
from ui.page import js
from ui.page.job_view import Values
from ui.page.visual.source import thumbnail

_THUMBNAIL_SIDE = 240


class Card(BaseModel):
    words: str = ""
    prompt: str = ""
    motion: Motion | None = None
    fit: Fit = "crop"
    take: int = 0
    photo: str = ""  # a key among the session's photos
    thumbnail: str = ""
    picking: bool = False  # the next chosen photo is this card's


_CARDS = TypeAdapter(list[Card])


class Storyboard:
    """The script box shows only until a card has words. From then on the cards are the script."""

    def __init__(self, animates: bool) -> None:
        self.script = gr.Textbox(
            label="Script",
            info="A line for each shot. Write [pause 1s] for a silence.",
            placeholder="Meet the mug that keeps up with you.\nIt holds the heat for six hours.",
            lines=5,
            max_lines=14,
            elem_classes="clip-script",
        )
        self.cards = gr.HTML(
            "[]",
            html_template="",
            js_on_load=js.on_load("storyboard.connect"),
            apply_default_css=False,
            moves=get_args(Move),
            animates=animates,
        )
        self._photos = gr.State({})

    @property
    def components(self) -> set[gr.Component]:
        return {self.script, self.cards, self._photos}

    def panels(self, values: Values, photos: Sequence[Path] = ()) -> tuple[Panel, ...]:
        """With the script laid out and any new photos placed."""
        panels = [self._panel(card, values) for card in self._read(values)]
        return arrange(panels, values[self.script] or "", photos)

    def with_picked(self, values: Values, photo: Path) -> list[Panel]:
        return [
            replace(self._panel(card, values), photo=photo) if card.picking else self._panel(card, values)
            for card in self._read(values)
        ]

    def show(self, panels: Sequence[Panel]) -> Values:
        keys = {panel.photo: secrets.token_hex(4) for panel in panels if panel.photo}
        cards = [
            Card(**vars(panel) | {"photo": keys[panel.photo], "thumbnail": _thumbnail(panel.photo)})
            if panel.photo
            else Card(**vars(panel) | {"photo": ""})
            for panel in panels
        ]
        shown = {
            self.cards: _CARDS.dump_json(cards).decode(),
            self._photos: {key: path for path, key in keys.items()},
        }
        return shown | ({self.script: ""} if any(card.words for card in cards) else {})

    def _read(self, values: Values) -> list[Card]:
        try:
            return _CARDS.validate_json(values[self.cards])
        except ValidationError as error:
            raise Refused("The storyboard has a broken character (half of an emoji); delete it.") from error

    def _panel(self, card: Card, values: Values) -> Panel:
        photo = values[self._photos].get(card.photo)
        return Panel(card.words, photo, card.prompt, card.motion, card.fit, card.take)


def _thumbnail(photo: Path) -> str:
    return thumbnail(photo, pictures.measure(photo), "crop", _THUMBNAIL_SIDE)
