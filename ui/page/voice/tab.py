"""Lays the tab out, and turns its form into a request."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import gradio as gr

from backend.errors import Refused
from backend.features.speech.request import SpeechRequest, check_size, speech_request
from backend.features.speech.script import NARRATOR, parse_script, read_script
from backend.features.speech.voice import DEFAULT_VOICE, Voice, cloned_voice
from ui.assets import EXAMPLES
from ui.page import js, results
from ui.page.context import QUICK, Page
from ui.page.job_view import JobView, Values
from ui.page.voice import actions, recording
from ui.page.voice.cast import STOCK, UNSAVED, Cast
from ui.page.voice.cloning import Cloning
from ui.page.voice.library import LibraryPanel
from ui.page.voice.style import StyleControls

EXAMPLE_SCRIPTS = {
    "Announcement": "announcement.txt",
    "Two-voice podcast": "podcast.txt",
    "Story": "story.txt",
}
EMPTY = "Your speech will play here, starting as soon as its first line is ready."


def build(page: Page) -> None:
    studio = page.studio
    with gr.Row():
        with gr.Column(min_width=320):
            text, script_file = _script_field()
            voice = gr.Dropdown(
                STOCK, value=DEFAULT_VOICE, label="Voice", allow_custom_value=True, elem_id="voice-choice"
            )
            cast = Cast(studio)
            cloning = Cloning(page, voice)
            speak = gr.Button("Speak", variant="primary")
            style = StyleControls(studio.registry.clone().family, studio.registry.stock_voice().family)
            library_panel = LibraryPanel(page, voice)
        with gr.Column(min_width=320):
            view = JobView(page, "voice", empty=EMPTY, render=partial(recording.render, studio))
            actions.send_to_transcription(page, view)
            actions.allow_edits(page, view)

    def make_request(values: Values, owner: str) -> SpeechRequest:
        library, options = studio.voices(owner), style.options(values)

        @cache
        def chosen(name: str) -> Voice:
            if name == UNSAVED:
                return cloned_voice(studio.registry, cloning.sample(values))
            return library.voice(studio.registry, name)

        check_size(len(values[text]), studio.settings)
        script = parse_script(values[text], plain=options.plain)
        names = library.cast(script.speakers, values[cast.picked] or {}, also=[UNSAVED])
        narrator = chosen(values[voice] or DEFAULT_VOICE) if NARRATOR in script.speakers else None
        voices = {speaker: chosen(name) for speaker, name in names.items()}
        return speech_request(studio.registry, values[text], narrator, voices, options)

    speak.click(None, js=js.call("voice.playWhenReady"))
    view.run_on(speak, {text, voice, cast.picked, *cloning.inputs, *style.inputs}, make_request)
    script_file.upload(partial(_open_script, text, view), script_file, [text, view.problem], **QUICK)
    cast.follow(text, voice, style.plain, library_panel.changed)
    restored = _keep_over_reloads(page, [text, voice, cast.picked])
    library_panel.connect(view, restored, cloning.save_event, cloning.saved)
    page.offer("voice.text", text)
    page.offer("voice.changed", library_panel.changed)


def _script_field() -> tuple[gr.Textbox, gr.UploadButton]:
    text = gr.Textbox(
        "",
        label="Text or script",
        placeholder="Plain text, or a script:\n\nAnna: Welcome back. [pause 1s]\nBen: Good to be here.",
        lines=6,
        max_lines=10,
    )
    with gr.Row(elem_id="voice-starters"):
        gr.Examples(
            [[read_script(EXAMPLES / name).strip()] for name in EXAMPLE_SCRIPTS.values()],
            text,
            example_labels=list(EXAMPLE_SCRIPTS),
            api_visibility="private",
        )
        script_file = gr.UploadButton("Open a script", size="sm", scale=0, min_width=120)
    return text, script_file


def _open_script(text: gr.Textbox, view: JobView, path: str) -> Values:
    try:
        return {text: read_script(Path(path)), view.problem: ""}
    except Refused as error:
        return {view.problem: results.problem(str(error))}


def _keep_over_reloads(page: Page, fields: list[Any]) -> Any:
    """In the browser tab's own storage. Returns the event that puts them back."""
    gr.on([field.change for field in fields], None, fields, js=js.call("voiceForm.keep"))
    return page.blocks.load(None, fields, fields, js=js.call("voiceForm.restore"))
