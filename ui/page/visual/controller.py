"""Joins a form to its job view: the live plan, the button, Expand prompt, and restoring from a file."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import gradio as gr

from backend.errors import QuartetError
from backend.features.visual import expansion, parameters
from backend.features.visual.generation import Generation
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import Request, normalize
from backend.jobs.job import Job
from ui.assets import EXAMPLES
from ui.page import results
from ui.page.context import QUICK, Page
from ui.page.job_view import JobView, Values
from ui.page.visual import gallery, plan
from ui.page.visual.form import Form
from ui.page.visual.source import SourcePicker, preview


class Controller:
    """A tab calls the `add_` methods in the order of its layout, and `add_view` last."""

    def __init__(self, page: Page, form: Form) -> None:
        self._page, self._studio, self._form = page, page.studio, form
        self._picker: SourcePicker | None = None

    def add_tools(self) -> None:
        can_expand = self._form.can.structured and not self._studio.registry.chat().obstacle
        with gr.Row(elem_classes="prompt-tools"):
            self._expand = gr.Button("Expand prompt", size="sm", visible=can_expand)
            self._open = gr.UploadButton("Open a result or a prompt file", size="sm", elem_classes="opener")

    def add_source(self) -> SourcePicker:
        self._picker = SourcePicker(self._form)
        return self._picker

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
        form, picker = self._form, self._picker
        self._view = view = JobView(self._page, form.output, empty=empty, render=render)
        inputs = form.inputs | ({picker.source} if picker else set())
        caption = [form.caption, form.keeps_caption]

        view.run_on(self._go, inputs, lambda values, _: self._request(values, form.options(values)))
        view.run_on(self._expand, inputs, lambda values, _: self._expansion(values))
        view.finished(self._expanded, inputs | {view.ended_id}, caption, **QUICK)
        self._open.upload(self._opened, self._open, [view.problem, *form.inputs], **QUICK)
        if picker:
            picker.wire(self._page, view)

        edits = [control.change for control in form.inputs | ({picker.changed} if picker else set())]
        replanned = gr.on(
            [*edits, self._page.blocks.load, view.finished],  # a finished job has taught the estimates
            self._replan,
            inputs,
            [self._plan, form.built, *([picker.preview] if picker else [])],
            trigger_mode="always_last",
            **QUICK,
        )
        form.show_built_after(replanned)
        return view

    def _request(self, values: Values, options: VisualOptions) -> Request:
        if self._picker and (source := values[self._picker.source]):
            return normalize(options, self._studio.registry, source.references, source.extends)
        return normalize(options, self._studio.registry)

    def _replan(self, values: Values) -> Values:
        try:
            options = self._form.options(values)
            request = self._request(
                values, options if options.prompt else options.model_copy(update={"prompt": "…"})
            )
        except QuartetError as error:
            return {self._plan: plan.obstacle(error), **self._preview(values, None)}
        shown = {self._plan: plan.facts(request), **self._preview(values, request)}
        if isinstance(request, Generation):
            shown[self._plan] += plan.advice(self._studio, request, partial(self._request, values))
            if not values[self._form.keeps_caption]:
                shown[self._form.built] = plan.readable(request.prompt)
        return shown

    def _preview(self, values: Values, request: Request | None) -> Values:
        return {self._picker.preview: preview(values[self._picker.source], request)} if self._picker else {}

    def _expansion(self, values: Values) -> expansion.Expansion:
        request = self._request(values, self._form.options(values, caption=None))
        return expansion.normalize(request, self._studio.registry.chat())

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
            options = parameters.options_in(Path(path))
        except QuartetError as error:
            return {self._view.problem: results.problem(str(error))}
        if options.model_fields_set <= {"prompt"}:
            return {self._view.problem: "", form.controls["prompt"]: options.prompt, **form.edited(None)}
        return {self._view.problem: "", **form.fill(options)}
