"""The voices on offer, how a script will be read, and which voice each name has."""

from html import escape
from itertools import groupby
from typing import Any

import gradio as gr

from backend.errors import Refused
from backend.features.speech.library import Library
from backend.features.speech.request import check_size
from backend.features.speech.script import NARRATOR, Line, Script, fold, parse_script
from backend.features.speech.voice import STOCK_VOICES
from backend.media.transcript import join_lines
from backend.studio import Studio
from ui.page import js, results
from ui.page.context import QUICK
from ui.page.job_view import Values
from ui.web.visitors import owner_of
from ui.wording import duration

# No saved voice can be called this: names lose their outer spaces.
UNSAVED = " unsaved"

Choices = list[tuple[str, str]]  # a label and a name

STOCK: Choices = [(f"{label} (stock)", name) for name, label in STOCK_VOICES.items()]


def voice_choices(library: Library) -> Choices:
    saved = [(record.name, record.name) for record in library.records()]
    return [*saved, *STOCK, ("New clone (not saved)", UNSAVED)]


SHOWN_TURNS = 100


class Cast:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self.picked = gr.JSON({}, visible=False)  # the voices that the user chose, by folded name
        self._view = gr.HTML(
            js_on_load=js.on_load("voiceForm.connectCast"), elem_id="voice-cast", apply_default_css=False
        )

    def follow(
        self, text: gr.Textbox, voice: gr.Dropdown, plain: gr.Checkbox, voices_changed: gr.Textbox
    ) -> None:
        """`voice` reads what has no name, and is hidden while every line has one."""

        def show(values: Values, request: gr.Request) -> tuple[str, dict[str, Any]]:
            try:
                check_size(len(values[text]), self._studio.settings)
                script = parse_script(values[text], plain=values[plain])
            except Refused as error:
                return results.problem(str(error)) if values[text].strip() else "", gr.update(visible=True)
            library = self._studio.voices(owner_of(request))
            voices = library.cast(script.speakers, values[self.picked] or {}, also=[UNSAVED])
            label = "Voice for text without a name" if voices else "Voice"
            narrator = gr.update(visible=NARRATOR in script.speakers, label=label)
            return _pickers(voices, voice_choices(library)) + _turns(script), narrator

        def pick(picked: dict[str, str] | None, chosen: gr.EventData) -> dict[str, str]:
            return {**(picked or {}), fold(str(chosen.speaker)): str(chosen.voice)}

        changes = [text.change, plain.change, voices_changed.change]
        gr.on(
            changes,
            show,
            {text, plain, self.picked},
            [self._view, voice],
            trigger_mode="always_last",
            **QUICK,
        )
        self._view.submit(pick, self.picked, self.picked, trigger_mode="multiple", **QUICK)


def _pickers(voices: dict[str, str], choices: Choices) -> str:
    def picker(speaker: str, voice: str) -> str:
        options = "".join(
            f'<option value="{escape(name)}"{" selected" * (name == voice)}>{escape(label)}</option>'
            for label, name in choices
        )
        return (
            f'<label><b>{escape(speaker)}</b><select data-speaker="{escape(speaker)}" '
            f'aria-label="Voice of {escape(speaker)}">{options}</select></label>'
        )

    return f'<div class="cast">{"".join(picker(*pair) for pair in voices.items())}</div>' if voices else ""


def _turns(script: Script) -> str:
    turns = [list(lines) for _, lines in groupby(script.lines, key=lambda line: line.row)]
    rows = "".join(map(_turn, turns[:SHOWN_TURNS]))
    if len(turns) > SHOWN_TURNS:
        rows += f"<li>and {len(turns) - SHOWN_TURNS:,} more</li>"
    count = f"{len(script.lines):,} line{'s' * (len(script.lines) > 1)}"
    summary = f"<summary>Preview: {count}, about {duration(script.seconds, whole=True)}</summary>"
    return f'<details class="turns">{summary}<ol>{rows}</ol></details>'


def _turn(lines: list[Line]) -> str:
    words = join_lines(
        f"{f'<i>pause {line.pause:g} s</i>' if line.scripted_pause else ''} {escape(line.text)}"
        for line in lines
    )
    return f"<li><b>{escape(lines[0].speaker)}</b> {words}</li>"
