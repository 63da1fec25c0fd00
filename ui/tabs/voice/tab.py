"""Lays the tab out, and turns its form into a request."""

from functools import cache, partial
from pathlib import Path

import gradio as gr

from backend.catalog import piper
from backend.errors import QuartetError, Refused
from backend.requests.speech.request import SpeechRequest, check_size, revise, speech_request
from backend.requests.speech.script import NARRATOR, parse_script, read_script
from backend.requests.speech.voice import Voice, abilities, cloned_voice
from backend.tasks.speech.report import REPORT
from backend.voices.library import Library
from ui import results
from ui.assets import EXAMPLES
from ui.job_view import JobView, Values
from ui.page import QUICK, Page
from ui.tabs.voice import recording
from ui.tabs.voice.cast import Cast, assign
from ui.tabs.voice.choices import STOCK, UNSAVED, voice_choices
from ui.tabs.voice.cloning import Cloning
from ui.tabs.voice.delivery import Delivery
from ui.tabs.voice.shelf import Shelf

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
                STOCK, value=piper.DEFAULT, label="Voice", allow_custom_value=True, elem_id="voice-choice"
            )
            cast = Cast(studio)
            cloning = Cloning(page, voice)
            speak = gr.Button("Speak", variant="primary")
            delivery = Delivery(abilities(studio.lineup.clone()))
            shelf = Shelf(page, voice)
        with gr.Column(min_width=320):
            view = JobView(page, "voice", empty=EMPTY, render=partial(recording.render, studio))
            _send_to_transcription(page, view)
            _retake_lines(page, view)

    def make_request(values: Values, owner: str) -> SpeechRequest:
        library, options = Library(studio.folder(owner)), delivery.options(values)

        @cache
        def chosen(name: str) -> Voice:
            if name == UNSAVED:
                return cloned_voice(studio.lineup, cloning.sample(values))
            return library.voice(studio.lineup, name)

        check_size(len(values[text]), studio.settings)
        script = parse_script(values[text], plain=options.plain)
        names = assign(script, values[cast.picked], voice_choices(library))
        narrator = chosen(values[voice] or piper.DEFAULT) if NARRATOR in script.speakers else None
        voices = {speaker: chosen(name) for speaker, name in names.items()}
        return speech_request(studio.lineup, values[text], narrator, voices, options)

    speak.click(None, js="() => quartetVoice.playWhenReady()")
    view.run_on(speak, {text, voice, cast.picked, *cloning.inputs, *delivery.inputs}, make_request)
    script_file.upload(partial(_open_script, text, view), script_file, [text, view.problem], **QUICK)
    cast.follow(text, delivery.plain, shelf.changed)
    shelf.connect(view, cloning.save_event, cloning.saved)
    page.offer("voice.text", text)
    page.offer("voice.changed", shelf.changed)


def _script_field() -> tuple[gr.Textbox, gr.UploadButton]:
    text = gr.Textbox(
        label="Text or script",
        placeholder="Plain text, or a script:\n\nAnna: Welcome back. [pause 1s]\nBen: Good to be here.",
        lines=6,
        max_lines=14,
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


def _retake_lines(page: Page, view: JobView) -> None:
    # The lines are the job view's HTML; this unseen component carries their clicks to the server.
    relay = gr.HTML(js_on_load="quartetVoice.start(line => trigger('submit', line))", elem_id="voice-relay")

    def retake(job_id: str | None, line: gr.EventData, request: gr.Request) -> Values:
        job = view.job(job_id, request)
        try:
            if job is None or job.request is None:
                raise Refused("This recording can no longer be edited; speak the script again.")
            revised = revise(page.studio.lineup, job.request, int(line.number), str(line.text))
            return {
                view.problem: "",
                view.job_id: page.studio.submit(revised, job.owner, after=job.id, tab=job.tab).id,
            }
        except QuartetError as error:
            return {view.problem: results.problem(str(error))}

    relay.submit(retake, view.job_id, [view.problem, view.job_id], **QUICK)


def _send_to_transcription(page: Page, view: JobView) -> None:
    button = gr.Button("Send to Transcription", size="sm", visible=False)

    def recording_of(job_id: str | None, request: gr.Request) -> Path | None:
        job = view.job(job_id, request)
        if job and job.result and REPORT in job.result.files:
            return page.studio.file(job.id, job.result.files[0], job.owner)
        return None

    def offer(job_id: str | None, request: gr.Request) -> gr.Button:
        return gr.Button(visible=recording_of(job_id, request) is not None)

    def link() -> None:
        target = page.offered["transcription.files"]

        def send(job_id: str | None, request: gr.Request) -> Values:
            path = recording_of(job_id, request)
            files = [target.move_resource_to_block_cache(path)] if path else None
            return {target: files, page.tabs: gr.Tabs(selected="transcription")}

        button.click(send, view.ended_id, [target, page.tabs], **QUICK)

    view.finished(offer, view.ended_id, button, **QUICK)
    page.later(lambda: "transcription.files" in page.offered and link())  # TEMP
