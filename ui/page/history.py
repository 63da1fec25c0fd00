"""The history panel: a visitor's own jobs, to open, run again or delete."""

import time
from html import escape

import gradio as gr

from backend.errors import QuartetError
from backend.jobs.job import Job
from ui.page import js
from ui.page.context import QUICK, Page
from ui.page.job_view import Values
from ui.web.uploads import Uploads
from ui.web.visitors import owner_of
from ui.wording import ago

PAGE_SIZE = 30
ACTIONS = {"open": "Open", "rerun": "Run again", "delete": "Delete"}


def build(page: Page, uploads: Uploads, labels: dict[str, str]) -> None:
    studio = page.studio
    with gr.Accordion("History", open=False, elem_id="history") as panel:
        listing = gr.HTML(js_on_load=js.on_load("page.connectHistory"), apply_default_css=False)
    timer, length = gr.Timer(2, active=False), gr.State(PAGE_SIZE)

    def show(length: int, request: gr.Request) -> str:
        jobs = studio.jobs(owner_of(request), limit=length + 1)
        rows = "".join(_row(job, labels.get(job.tab, "API")) for job in jobs[:length])
        more = '<button data-action="more">Show older</button>' if len(jobs) > length else ""
        return (
            f'<ul class="history">{rows}</ul>{more}'
            if jobs
            else '<p class="note">Your jobs will be listed here.</p>'
        )

    def act(values: Values, chosen: gr.EventData, request: gr.Request) -> Values:
        if chosen.action == "more":
            return {length: values[length] + PAGE_SIZE}
        owner = owner_of(request)
        try:
            job = studio.job(str(chosen.job), owner)
            if chosen.action == "delete":
                uploads.forget(owner, copies_of=studio.data.job(job).root.rglob("*"))
                studio.delete(job.id, owner)
                return {
                    view: "" if values[view] == job.id else values[view] for view in page.job_ids.values()
                }
            if chosen.action == "rerun":
                job = studio.rerun(job.id, owner)
        except QuartetError as error:
            raise gr.Error(escape(str(error)), print_exception=False) from error
        return {page.job_ids[job.tab]: job.id, page.tabs: gr.Tabs(selected=job.tab)}

    views = page.job_ids.values()
    listing.submit(act, {length, *views}, [length, page.tabs, *views], **QUICK).then(
        show, length, listing, **QUICK
    )
    gr.on([panel.expand, timer.tick], show, length, listing, **QUICK)
    panel.expand(lambda: gr.Timer(active=True), outputs=timer, **QUICK)
    panel.collapse(lambda: gr.Timer(active=False), outputs=timer, **QUICK)


def _row(job: Job, label: str) -> str:
    buttons = "".join(
        f'<button data-action="{action}" data-job="{job.id}">{words}</button>'
        for action, words in ACTIONS.items()
        if job.tab or action == "delete"
    )
    facts = f"{label} · {job.state} · {ago(time.time() - job.created)}"
    return (
        f"<li><div><b>{escape(job.title or label)}</b><small>{facts}</small></div><nav>{buttons}</nav></li>"
    )
