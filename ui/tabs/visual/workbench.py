"""Joins a form to its job view: the live plan, the button, Expand prompt, and restoring from a file."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import gradio as gr

from backend.errors import QuartetError
from backend.jobs.job import Job
from backend.requests.visual import expansion, recipe
from backend.requests.visual.ask import Ask
from backend.requests.visual.generation import Generation
from backend.requests.visual.request import Request, normalize
from ui import results
from ui.assets import EXAMPLES
from ui.job_view import JobView, Values
from ui.page import QUICK, Page
from ui.tabs.visual import gallery, plan
from ui.tabs.visual.form import Form
from ui.tabs.visual.start import Start, preview


class Workbench:
    """A tab calls the `add_` methods in the order of its layout, and `add_view` last."""

    def __init__(self, page: Page, form: Form) -> None:
        self._page, self._studio, self._form = page, page.studio, form
        self._start: Start | None = None

    def add_tools(self) -> None:
        can_expand = self._form.painting.structured and self._studio.lineup.chat() is not None
        with gr.Row(elem_classes="prompt-tools"):
            self._expand = gr.Button("Expand prompt", size="sm", visible=can_expand)
            self._open = gr.UploadButton("Open a result or a prompt file", size="sm", elem_classes="opener")

    def add_start(self) -> Start:
        self._start = Start(self._form)
        return self._start

    def add_button(self) -> None:
        self._plan = gr.HTML(elem_classes="plan", apply_default_css=False)
        self._go = gr.Button(f"Make {self._form.output}", variant="primary")

    def add_examples(self) -> None:
        examples = json.loads((EXAMPLES / "prompts.json").read_text("utf-8"))[self._form.output]
        names = list(next(iter(examples.values())))
        gr.Examples(
            [[example[name] for name in names] for example in examples.values()],
            [self._form.controls[name] for name in names],
            example_labels=list(examples),
            api_visibility="private",
        )

    def add_view(self, empty: str, render: Callable[[Job], str] = gallery.render) -> JobView:
        form, start = self._form, self._start
        self._view = view = JobView(self._page, form.output, empty=empty, render=render)
        inputs = form.inputs | ({start.source} if start else set())
        caption = [form.caption, form.keeps_caption]

        view.run_on(self._go, inputs, lambda values, _: self._request(values, form.ask(values)))
        view.run_on(self._expand, inputs, lambda values, _: self._expansion(values))
        view.finished(self._expanded, inputs | {view.ended_id}, caption, **QUICK)
        self._open.upload(self._opened, self._open, [view.problem, *form.inputs], **QUICK)
        if start:
            start.wire(self._page, view)

        edits = [control.change for control in form.inputs | ({start.changed} if start else set())]
        replanned = gr.on(
            [*edits, self._page.blocks.load, view.finished],  # a finished job has taught the estimates
            self._replan,
            inputs,
            [self._plan, form.built, *([start.preview] if start else [])],
            trigger_mode="always_last",
            **QUICK,
        )
        form.show_built_after(replanned)
        return view

    def _request(self, values: Values, ask: Ask) -> Request:
        if self._start and (source := values[self._start.source]):
            return normalize(ask, self._studio.lineup, source.references, source.extends)
        return normalize(ask, self._studio.lineup)

    def _replan(self, values: Values) -> Values:
        try:
            ask = self._form.ask(values)
            request = self._request(values, ask if ask.prompt else ask.model_copy(update={"prompt": "…"}))
        except QuartetError as error:
            return {self._plan: plan.obstacle(error), **self._preview(values, None)}
        shown = {self._plan: plan.facts(request), **self._preview(values, request)}
        if isinstance(request, Generation):
            shown[self._plan] += plan.advice(self._studio, request, partial(self._request, values))
            if not values[self._form.keeps_caption]:
                shown[self._form.built] = plan.readable(request.prompt)
        return shown

    def _preview(self, values: Values, request: Request | None) -> Values:
        return {self._start.preview: preview(values[self._start.source], request)} if self._start else {}

    def _expansion(self, values: Values) -> expansion.Expansion:
        request = self._request(values, self._form.ask(values, caption=None))
        return expansion.normalize(request, self._studio.lineup.chat())

    def _expanded(self, values: Values, request: gr.Request) -> Values:
        job = self._view.job(values[self._view.ended_id], request)
        with suppress(QuartetError):
            # An old expansion, shown again after a reload, must not take over another prompt.
            if job and job.result and job.result.text and job.request == self._expansion(values):
                return self._form.edited(job.result.text)
        return {self._form.caption: gr.skip()}

    def _opened(self, path: str) -> Values:
        """A result restores the whole form. A text or JSON file is only a prompt."""
        form = self._form
        try:
            ask = recipe.ask_in(Path(path))
        except QuartetError as error:
            return {self._view.problem: results.problem(str(error))}
        if ask.model_fields_set <= {"prompt"}:
            return {self._view.problem: "", form.controls["prompt"]: ask.prompt, **form.edited(None)}
        return {self._view.problem: "", **form.fill(ask)}
