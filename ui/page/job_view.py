"""The job view that every tab shares: place in the queue, progress, Cancel, and the result.

It polls with short calls, so watching holds none of Gradio's slots, and the job outlives the page.
"""

from collections.abc import Callable
from html import escape
from typing import Any

import gradio as gr

from backend.errors import NotFound, QuartetError
from backend.jobs.job import Job, State
from ui.page import js, results
from ui.page.context import QUICK, Page, signal
from ui.web.visitors import owner_of

POLL_SECONDS, _SLOWEST_POLL_SECONDS = 0.4, 3
# For plain text, which needs no converting: Gradio would hand each value to another thread to do it.
_TEXT_OUT: dict[str, Any] = QUICK | {"postprocess": False}
_POLL: dict[str, Any] = _TEXT_OUT | {"preprocess": False}

Values = dict[Any, Any]  # by component, as Gradio passes a set of inputs


class JobView:
    """`name` is its tab's id. Whoever sets `job_id` has that job shown.

    `render` draws a result, whole or partial, with its downloads. `finished` is an event's trigger: it fires
    when a job that has ended comes into view, and `ended_id` then holds that job's id.
    """

    def __init__(
        self, page: Page, name: str, *, empty: str, render: Callable[[Job], str] = results.everything
    ) -> None:
        self._studio, self._name, self._render = page.studio, name, render
        self._empty = f'<div class="empty"><p>{escape(empty)}</p></div>'
        self.job_id, self.ended_id, self._drawn = signal(), signal(), gr.State()
        with gr.Column(elem_id=f"{name}-job", elem_classes="job-view"):
            self.problem = gr.HTML(elem_classes="job-problem", apply_default_css=False)
            with gr.Row(elem_classes="job-head"):
                self._status = gr.HTML(elem_classes="job-status", apply_default_css=False)
                self._cancel = gr.Button("Cancel", size="sm", scale=0, min_width=80, visible=False)
            self._result = gr.HTML(self._empty, elem_classes="job-result", apply_default_css=False)
        self._timer = gr.Timer(POLL_SECONDS, active=False)
        self.finished = self.ended_id.change
        page.job_ids[name] = self.job_id

        shown = [self._status, self._cancel, self._result, self._timer, self._drawn, self.ended_id]
        watched = [self.job_id, self._drawn]
        self.job_id.change(self._refresh, watched, shown, trigger_mode="always_last", **_POLL)
        self._timer.tick(self._refresh, watched, shown, **_POLL)
        self._cancel.click(self._stop, self.job_id, **QUICK)
        page.blocks.load(self._latest, outputs=self.job_id, **QUICK)

    def run_on(
        self,
        trigger: Any,
        inputs: set[Any],
        make_request: Callable[[Values, str], Any],
        *,
        edits: bool = False,
    ) -> Any:
        """On a button or an event, queues `make_request(values, owner)` or shows its refusal.

        The form is never an output, so it keeps what was typed. With `edits`, the new job replays the turns
        of the one in view, whose id is `values[view.job_id]`. Returns the event, to chain on.
        """

        def submit(values: Values, request: gr.Request) -> Values:
            owner, after = owner_of(request), values[self.job_id] if edits else None
            try:
                job = self._studio.submit(make_request(values, owner), owner, after=after, tab=self._name)
            except QuartetError as error:
                return {self.problem: results.problem(str(error))}
            return {self.problem: "", self.job_id: job.id}

        event = trigger.click if isinstance(trigger, gr.Button) else trigger
        # On a phone the view is below the form, out of sight.
        event(None, js=js.call("page.reveal", f"{self._name}-job"))
        return event(submit, {*inputs, self.job_id}, [self.problem, self.job_id], **_TEXT_OUT)

    def job(self, job_id: str | None, request: gr.Request) -> Job | None:
        try:
            return self._studio.job(job_id, owner_of(request)) if job_id else None
        except NotFound:
            return None

    def _refresh(self, job_id: str | None, drawn: object, request: gr.Request) -> Values:
        job = self.job(job_id, request)
        live = job is not None and not job.state.is_final
        updates: Values = {
            self._status: results.status(job) if job else "",
            self._cancel: gr.update(
                visible=live, interactive=job is None or job.state is not State.CANCELLING
            ),
            self._timer: gr.update(active=live, value=_poll_seconds(job)),
            self.ended_id: job.id if job and not live else "",
        }
        # Drawn again only when it has changed, or a player would start over at every poll.
        if (now := job and (job.id, hash(job.result), live)) != drawn:
            updates |= {self._drawn: now, self._result: self._draw(job)}
        return updates

    def _draw(self, job: Job | None) -> str:
        if job is None:
            return self._empty
        if job.result is None:
            return "" if job.state.is_final else '<div class="empty working"></div>'
        return (self._render(job) if job.request else results.everything(job)) + results.notes(job)

    def _stop(self, job_id: str | None, request: gr.Request) -> None:
        if job := self.job(job_id, request):
            self._studio.cancel(job.id, job.owner)

    def _latest(self, request: gr.Request) -> str:
        """After a reload: the last job, if it is still going or has something to show."""
        jobs = self._studio.jobs(owner_of(request), self._name, limit=1)
        return next((job.id for job in jobs if job.result or not job.state.is_final), "")


def _poll_seconds(job: Job | None) -> float:
    """Far back in the queue there is little news, and a crowd's polls would slow everyone's page."""
    return min(max(POLL_SECONDS, ((job and job.place) or 0) / 5), _SLOWEST_POLL_SECONDS)
