"""Lays the tab out, and draws its jobs."""

from html import escape

import gradio as gr

from backend.features.transcription.captioning import from_files
from backend.features.transcription.question import SUGGESTIONS, Question, can_ask, question
from backend.jobs.job import Job
from backend.media.captions.document import DOCUMENTS
from ui.assets import EXAMPLES
from ui.page import results
from ui.page.context import Page
from ui.page.job_view import JobView, Values
from ui.page.transcription.actions import allow_edits, send_to_voice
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
