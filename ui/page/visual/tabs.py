"""The Video and Image tabs. Pan and zoom and narrated clips work on any machine."""

from functools import partial
from html import escape

import gradio as gr

from backend.features.clip.request import NarratedClip
from backend.jobs.job import Job
from backend.studio import Studio
from ui.page.clip import result
from ui.page.clip.form import ClipForm
from ui.page.context import QUICK, Page
from ui.page.visual import gallery
from ui.page.visual.controller import Controller
from ui.page.visual.form import CLIP, GENERATE, PAN_ZOOM, Form
from ui.page.visual.source import Source

_EMPTY = "Your video appears here. Drop an earlier one on this tab to restore its settings."


def build_video(page: Page) -> None:
    model = page.studio.registry.video()
    first = PAN_ZOOM if model.obstacle else GENERATE
    form = Form("video", model.family.outputs["video"])
    controller = Controller(page, form)
    with gr.Row(elem_classes="visual-tab"):
        with gr.Column(scale=5, min_width=320):
            form.add_method(first)
            with _only_for(GENERATE, PAN_ZOOM):
                if model.obstacle:
                    notice = f"{escape(model.obstacle)} Narrated clips work here too."
                    gr.HTML(f'<p class="notice">{notice}</p>', apply_default_css=False)
                with _only_for(GENERATE):
                    form.add_prompt()
                    controller.add_tools()
                picker = controller.add_source()
                with _only_for(PAN_ZOOM):
                    form.add_move()
                form.add_shape()
                with _only_for(GENERATE):
                    form.add_quality()
                controller.add_button()
                form.add_exact()
                with _only_for(GENERATE):
                    form.add_look()
                    form.add_sampling()
                    controller.add_examples()
            with _only_for(CLIP):
                clip = ClipForm(page)
        with gr.Column(scale=6, min_width=320):
            view = controller.add_view(_EMPTY, partial(_render, page.studio))

    def suit(chosen: str, source: Source | None) -> str:
        """Animate this and Extend can be pressed whichever method is showing."""
        return first if source and (source.is_clip or chosen == CLIP) else chosen

    method = form.controls["method"]
    picker.changed.change(suit, [method, picker.source], method, **QUICK)
    clip.wire(view, on_restore={method: CLIP})


def _only_for(*methods: str) -> gr.Column:
    """The style sheet hides it under the other methods."""
    return gr.Column(elem_classes=["by-method", *(f"for-{method}" for method in methods)])


def _render(studio: Studio, job: Job) -> str:
    return result.render(studio, job) if isinstance(job.request, NarratedClip) else gallery.render(job)


def build_image(page: Page) -> None:
    form = Form("image", page.studio.registry.image().family.outputs["image"])
    controller = Controller(page, form)
    with gr.Row(elem_classes="visual-tab"):
        with gr.Column(scale=5, min_width=320):
            form.add_prompt()
            controller.add_tools()
            form.add_shape()
            form.add_quality()
            controller.add_button()
            form.add_look()
            form.add_sampling()
            form.add_exact()
            controller.add_examples()
        with gr.Column(scale=6, min_width=320):
            controller.add_view(
                "Your image appears here. Drop an earlier one on this tab to restore its settings."
            )
