"""What can be done with a finished recording: retake lines, change its format, or transcribe it."""

from pathlib import Path

import gradio as gr
from pydantic import BaseModel, ValidationError

from backend.errors import Refused
from backend.features.speech.request import SpeechRequest, in_format, revise
from ui.page import js
from ui.page.context import QUICK, Page
from ui.page.job_view import JobView, Values


class _Edit(BaseModel):
    lines: dict[int, str] = {}  # by number; a line with its old words is taken again
    format: str | None = None


def allow_edits(page: Page, view: JobView) -> None:
    # The lines are the job view's HTML; this unseen component carries their edits to the server.
    relay = gr.HTML(html_template="", js_on_load=js.on_load("voice.connect"), elem_id="voice-relay")

    def edited(values: Values, owner: str) -> SpeechRequest:
        request = page.studio.job(values[view.job_id], owner).request
        try:
            edit = _Edit.model_validate_json(values[relay])
        except ValidationError as error:
            raise Refused("The edit could not be read; type the line again.") from error
        # From the end, since an edit may turn one line into several.
        for number, text in sorted(edit.lines.items(), reverse=True):
            request = revise(page.studio.registry, request, number, text)
        return in_format(request, edit.format or request.options.format)

    submitted = view.run_on(relay.submit, {relay}, edited, edits=True)
    tell = "problem => { if (problem) dispatchEvent(new Event('quartet-edit-refused')); }"
    submitted.then(None, view.problem, js=tell)


def send_to_transcription(page: Page, view: JobView) -> None:
    button = gr.Button("Send to Transcription", size="sm", visible=False)

    def recording_of(job_id: str | None, request: gr.Request) -> Path | None:
        job = view.job(job_id, request)
        if job and job.result and (names := job.result.named("main")):
            return page.studio.file(job.id, names[0], job.owner)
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
    page.later(link)
