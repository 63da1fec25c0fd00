"""What can be done with finished captions: save edits of them, or have them spoken."""

import gradio as gr
from pydantic import TypeAdapter, ValidationError

from backend.errors import Refused
from backend.features.transcription.captioning import Captioning, Edit, edited
from ui.page import js
from ui.page.context import QUICK, Page
from ui.page.job_view import JobView, Values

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
