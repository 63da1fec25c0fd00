"""The Transcription tab. Its caption editor runs in the browser: see assets/captions.js."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

import gradio as gr
from pydantic import TypeAdapter, ValidationError

from backend.catalog.languages import LANGUAGES
from backend.errors import Refused
from backend.jobs.job import Job
from backend.media.captions.document import DOCUMENTS
from backend.media.captions.shaping import STYLES
from backend.media.probe import Track, probe
from backend.requests.transcription.captioning import Captioning, Edit, edited, from_files
from backend.requests.transcription.options import Options
from backend.requests.transcription.question import SUGGESTIONS, Question, can_ask, question
from backend.studio import Studio
from ui import results
from ui.assets import EXAMPLES
from ui.job_view import JobView, Values
from ui.page import QUICK, Page
from ui.routes import result_url

_EMPTY = "The text appears here as it is heard. Then play it, correct it, and download it as captions."
_LIVE_CHARACTERS = 20_000  # only the newest text is sent while a long recording runs
_EDITS = TypeAdapter(list[Edit])
_PASS_ON_EDITS = """document.addEventListener("quartet-save-captions", ({detail}) => {
    props.value = JSON.stringify(detail);
    trigger("submit");
});"""


@dataclass(frozen=True)
class Form:
    files: gr.File
    microphone: gr.Audio
    source: gr.State  # which of those two is in view
    language: gr.Dropdown
    track: gr.Dropdown
    start: gr.Button
    names: gr.Textbox
    translate: gr.Checkbox
    style: gr.Dropdown
    word_times: gr.Checkbox

    def inputs(self) -> set[object]:
        return set(vars(self).values()) - {self.start}

    def paths(self, values: Values) -> list[Path]:
        given = [values[self.microphone]] if values[self.source] == "microphone" else values[self.files]
        return [Path(path) for path in given or () if path]

    def options(self, values: Values) -> Options:
        return Options(
            language=values[self.language] or "",
            names=values[self.names] or "",
            translate=values[self.translate],
            track=values[self.track] or None,
            word_times=values[self.word_times],
            style=values[self.style] or "",
            playable=True,
        )


def build(page: Page) -> None:
    lineup = page.studio.lineup
    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            form = _form()
            asked, ask = _question_box(can_ask(lineup))
            _examples(form)
        with gr.Column(scale=2, min_width=300):
            view = JobView(page, "transcription", empty=_EMPTY, render=_render)
            edits = gr.HTML(html_template="", js_on_load=_PASS_ON_EDITS, elem_id="caption-edits")
    page.offer("transcription.files", form.files)

    def make_request(values: Values, _owner: str) -> object:
        return from_files(form.paths(values), form.options(values), lineup)

    def make_question(values: Values, _owner: str) -> Question:
        return question(form.paths(values), values[asked] or "", form.options(values), lineup)

    def make_edit(values: Values, owner: str) -> Captioning:
        return _edit(page.studio, values[view.job_id], owner, values[edits])

    view.run_on(form.start, form.inputs(), make_request)
    view.run_on(ask, {*form.inputs(), asked}, make_question)
    view.run_on(edits.submit, {edits}, make_edit)


def _form() -> Form:
    with gr.Tabs(elem_id="transcription-source") as sources:
        with gr.Tab("Files", id="files") as upload:
            files = gr.File(label="Sound, video, or SRT and VTT", file_count="multiple", height=170)
        with gr.Tab("Microphone", id="microphone") as record:
            microphone = gr.Audio(
                sources=["microphone"],
                type="filepath",
                format=None,
                show_label=False,
                editable=False,
                buttons=[],
            )
    source = gr.State("files")
    upload.select(lambda: "files", outputs=source, **QUICK)
    record.select(lambda: "microphone", outputs=source, **QUICK)
    languages = [("Detect it", "auto"), *((name, code) for code, name in LANGUAGES.items())]
    language = gr.Dropdown(languages, value="auto", label="Spoken language")
    track = gr.Dropdown([("Default", 0)], value=0, label="Audio track", visible=False)
    start = gr.Button("Transcribe", variant="primary")
    with gr.Accordion("More options", open=False):
        names = gr.Textbox(label="Names and jargon", placeholder="Siobhán, Kubernetes, OKRs", lines=2)
        translate = gr.Checkbox(label="Translate to English")
        styles = [("By language", ""), *((style.label, name) for name, style in STYLES.items())]
        style = gr.Dropdown(styles, value="", label="Caption style")
        word_times = gr.Checkbox(True, label="Time every word", info="Faster without, but captions may lag.")
    files.change(_offer_tracks, files, track, **QUICK)
    # Files may also arrive from another tab or an example, while the microphone is in view.
    files.change(lambda: ("files", gr.Tabs(selected="files")), outputs=[source, sources], **QUICK)
    return Form(files, microphone, source, language, track, start, names, translate, style, word_times)


def _question_box(is_available: bool) -> tuple[gr.Dropdown, gr.Button]:
    with gr.Accordion("Ask about this recording", open=False, visible=is_available):
        asked = gr.Dropdown(
            SUGGESTIONS, label="Question", info="Choose one, or type your own.", allow_custom_value=True
        )
        return asked, gr.Button("Ask")


def _examples(form: Form) -> None:
    example = str(EXAMPLES / "lighthouse.srt")
    gr.Examples(
        [[[example]]],
        form.files,
        example_labels=["Try the editor on a caption file"],
        api_visibility="private",
    )


def _offer_tracks(paths: list[str] | None) -> gr.Dropdown:
    """The choice appears only for a file that has one."""
    try:
        tracks = probe(Path(paths[0])).tracks if paths else ()
    except Refused:  # said when the person asks for a transcript
        tracks = ()
    choices = [("Default", 0), *((_describe(n, track), n) for n, track in enumerate(tracks, 1))]
    return gr.Dropdown(choices, value=0, visible=len(tracks) > 1)


def _describe(number: int, track: Track) -> str:
    return f"Track {number} ({', '.join(filter(None, (track.language, track.codec)))})"


def _edit(studio: Studio, job_id: str, owner: str, sent: str) -> Captioning:
    try:
        edits = _EDITS.validate_json(sent)
    except ValidationError as error:
        raise Refused("The edits could not be read; check the captions' text and times.") from error
    return edited(studio.job(job_id, owner).request, edits, lambda name: studio.file(job_id, name, owner))


def _render(job: Job) -> str:
    if not job.result or isinstance(job.request, Question):
        return results.everything(job)
    if job.state.is_final and job.result.files:
        return f'<quartet-captions base="{result_url(job, "")}" src="{DOCUMENTS}"></quartet-captions>'
    return f'<div class="live-text"><p>{escape(job.result.text[-_LIVE_CHARACTERS:])}</p></div>'
