"""The panel of saved voices: hear, audition, rename, export, import and delete."""

from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from backend.errors import QuartetError
from backend.features.speech.request import audition_request
from backend.features.speech.voice import DEFAULT_VOICE
from backend.features.speech.voice_file import SUFFIX, Record
from ui.page import js, results
from ui.page.context import QUICK, Page, signal
from ui.page.job_view import JobView, Values
from ui.page.voice.cast import STOCK, voice_choices
from ui.web.routes import voice_url
from ui.web.visitors import owner_of


class LibraryPanel:
    """`changed` changes whenever the list of voices does."""

    def __init__(self, page: Page, voice: gr.Dropdown) -> None:
        self._studio, self._voice = page.studio, voice
        with gr.Accordion("Voice library", open=False, elem_id="voice-library"):
            self._list = gr.HTML(js_on_load=js.on_load("voiceForm.connectLibrary"), apply_default_css=False)
            self._consent = gr.Checkbox(label="I have the consent of the speaker whose voice I import")
            self._import = gr.UploadButton("Import a voice", file_types=[SUFFIX], size="sm")
            self._problem = gr.HTML(apply_default_css=False)
        self.changed, self._chosen = signal(), gr.State()

    def connect(self, view: JobView, load_event: Any, save_event: Any, saved: gr.State) -> None:
        self._view = view
        shown = [self._list, self._voice, self.changed]
        outcome = [self._problem, self._chosen, view.job_id]
        load_event.then(self._show, [self._voice, self._chosen], shown, **QUICK)
        save_event.then(self._show, [self._voice, saved], shown, **QUICK)
        for event in (
            self._list.submit(self._act, self._voice, outcome, **QUICK),
            self._import.upload(self._add, [self._import, self._consent], outcome, **QUICK),
        ):
            event.then(self._show, [self._voice, self._chosen], shown, **QUICK)

    def _show(self, current: str, wanted: str | None, request: gr.Request) -> Values:
        library = self._studio.voices(owner_of(request))
        choices = voice_choices(library)
        names = [name for _, name in choices]
        chosen = next(name for name in (wanted, current, DEFAULT_VOICE) if name in names)
        rows = [*map(_saved_row, library.records()), *(_row(name, label, "", "") for label, name in STOCK)]
        return {
            self._list: f'<ul class="shelf">{"".join(rows)}</ul>',
            self._voice: gr.update(choices=choices, value=chosen),
            self.changed: "/".join(names),
        }

    def _act(self, current: str, event: gr.EventData, request: gr.Request) -> Values:
        library, name = self._studio.voices(owner_of(request)), str(event.name)
        updates: Values = {self._problem: "", self._chosen: None}
        try:
            if event.action == "delete":
                library.delete(name)
            elif event.action == "rename":
                renamed = library.rename(name, str(event.to))
                updates[self._chosen] = renamed.name if current == name else None
            else:
                audition = audition_request(self._studio.registry, library.voice(self._studio.registry, name))
                updates[self._view.job_id] = self._studio.submit(audition, owner_of(request), tab="voice").id
        except QuartetError as error:
            updates[self._problem] = results.problem(str(error))
        return updates

    def _add(self, path: str, consent: bool, request: gr.Request) -> Values:
        try:
            library = self._studio.voices(owner_of(request))
            record = library.add_exported(Path(path), self._studio.settings, consent=consent)
        except QuartetError as error:
            return {self._problem: results.problem(str(error)), self._chosen: None}
        return {self._problem: "", self._chosen: record.name}


def _saved_row(record: Record) -> str:
    about = "From an embedding" if record.embedding else record.transcript or "From a clip"
    actions = (
        "" if record.embedding else f'<button data-clip="{voice_url("clip", record.name)}">Clip</button>'
    )
    actions += _button("rename", record.name)
    actions += f'<a href="{voice_url("export", record.name)}" download>Export</a>'
    return _row(record.name, record.name, about, actions + _button("delete", record.name))


def _row(name: str, label: str, about: str, actions: str) -> str:
    return (
        f"<li><div><b>{escape(label)}</b><small>{escape(about[:120] or name)}</small></div>"
        f"<nav>{_button('audition', name)}{actions}</nav></li>"
    )


def _button(action: str, name: str) -> str:
    return f'<button data-action="{action}" data-name="{escape(name)}">{action.title()}</button>'
