"""Lays the tab out, draws its jobs, and sends edits and text on."""

from html import escape

import gradio as gr
from pydantic import TypeAdapter, ValidationError

from backend.errors import Refused
from backend.features.transcription.captioning import Captioning, Edit, edited, from_files
from backend.features.transcription.question import SUGGESTIONS, Question, can_ask, question
from backend.jobs.job import Job
from backend.media.captions.document import DOCUMENTS
from ui.assets import EXAMPLES
from ui.page import js, results
from ui.page.context import QUICK, Page
from ui.page.job_view import JobView, Values
from ui.page.transcription.form import Form, build_form
from ui.web.routes import result_url

_EMPTY = "The text appears here as it is heard. Then play it, correct it, and download it as captions."
# The recording is Piper's en_US-ljspeech-medium, a voice made from public-domain speech.
_EXAMPLES = {"A short story": "keeper.mp3", "A caption file": "lighthouse.srt"}
_LIVE_CHARACTERS = 20_000  # only the newest text is sent while a long recording runs


def build(page: Page) -> None:
    registry = page.studio.registry
    with gr.Row():
        with gr.Column(scale=1, min_width=280):
            form = build_form(times_words_anyway=registry.transcriber().family.times_words)
            asked, ask = _question_box(can_ask(registry))
            _examples(form)
        with gr.Column(scale=3, min_width=300):
            view = JobView(page, "transcription", empty=_EMPTY, render=_render)
            allow_edits(page, view)
            send_to_voice(page, view)
    page.offer("transcription.files", form.files)

    def make_request(values: Values, _owner: str) -> object:
        return from_files(form.paths(values), form.options(values), registry)

    def make_question(values: Values, _owner: str) -> Question:
        return question(form.paths(values), values[asked] or "", form.options(values), registry)

    view.run_on(form.start, form.inputs(), make_request)
    view.run_on(ask, {*form.inputs(), asked}, make_question)


def _question_box(is_available: bool) -> tuple[gr.Dropdown, gr.Button]:
    with gr.Accordion("Ask about this recording", open=False, visible=is_available):
        asked = gr.Dropdown(
            SUGGESTIONS, label="Question", info="Choose one, or type your own.", allow_custom_value=True
        )
        return asked, gr.Button("Ask")


def _examples(form: Form) -> None:
    gr.Examples(
        [[[str(EXAMPLES / name)]] for name in _EXAMPLES.values()],
        form.files,
        example_labels=list(_EXAMPLES),
        api_visibility="private",
    )


def _render(job: Job) -> str:
    if not job.result or isinstance(job.request, Question):
        return results.everything(job)
    if job.state.is_final and job.result.files:
        return f'<quartet-captions base="{result_url(job, "")}" src="{DOCUMENTS}"></quartet-captions>'
    return f'<div class="live-text"><p>{escape(job.result.text[-_LIVE_CHARACTERS:])}</p></div>'


_EDITS = TypeAdapter(list[Edit])


def allow_edits(page: Page, view: JobView) -> None:
    # The editor is the job view's HTML; this unseen component carries its cues to the server.
    relay = gr.HTML(html_template="", js_on_load=js.on_load("captions.connect"), elem_id="caption-edits")

    def make_request(values: Values, owner: str) -> Captioning:
        try:
            edits = _EDITS.validate_json(values[relay])
        except ValidationError as error:
            raise Refused("The edits could not be read; check the captions' text and times.") from error
        job = page.studio.job(values[view.job_id], owner)
        return edited(job.request, edits, lambda name: page.studio.file(job.id, name, owner))

    view.run_on(relay.submit, {relay}, make_request)


def send_to_voice(page: Page, view: JobView) -> None:
    button = gr.Button("Send the text to Voice cloning", size="sm", visible=False)

    def text_of(job_id: str, request: gr.Request) -> str:
        job = view.job(job_id, request)
        return job.result.text if job and job.result else ""

    def offer(job_id: str, request: gr.Request) -> gr.Button:
        return gr.Button(visible=bool(text_of(job_id, request)))

    def send(job_id: str, request: gr.Request) -> tuple[str, gr.Tabs]:
        return text_of(job_id, request), gr.Tabs(selected="voice")

    view.finished(offer, view.ended_id, button, **QUICK)
    page.later(lambda: button.click(send, view.ended_id, [page.offered["voice.text"], page.tabs], **QUICK))
