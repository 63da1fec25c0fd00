"""The Video tab: generated video where LingBot can run, and pan and zoom over a photo anywhere."""

import gradio as gr

from backend.catalog import lingbot
from ui.page import QUICK, Page
from ui.tabs.visual.form import GENERATE, PAN_ZOOM, Form
from ui.tabs.visual.workbench import Workbench

_NO_ENGINE = (
    '<p class="notice"><b>Generated video needs an NVIDIA GPU or an engine\'s URL.</b> '
    "To use a GPU elsewhere, serve LingBot-Video there with vLLM-Omni and start Quartet with "
    "<code>QUARTET_VIDEO_URL=http://HOST:8000</code>. Pan and zoom works on this machine.</p>"
)


def build(page: Page) -> None:
    generates = page.studio.lineup.generates_video
    form = Form("video", lingbot.VIDEO)
    bench = Workbench(page, form)
    for_model: list[gr.Column] = []

    def model_only() -> gr.Column:
        for_model.append(gr.Column(visible=generates))
        return for_model[-1]

    with gr.Row(elem_classes="visual-tab"):
        with gr.Column(scale=5, min_width=320):
            if not generates:
                gr.HTML(_NO_ENGINE, apply_default_css=False)
            form.add_method(GENERATE if generates else PAN_ZOOM)
            with model_only():
                form.add_prompt()
                bench.add_tools()
            bench.add_start()
            with gr.Column(visible=not generates) as for_photo:
                form.add_move()
            form.add_shape()
            with model_only():
                form.add_quality()
            bench.add_button()
            form.add_exact()
            with model_only():
                form.add_look()
                form.add_sampling()
                bench.add_examples()
        with gr.Column(scale=6, min_width=320):
            bench.add_view(
                "Your video appears here. Drop an earlier one on this tab to restore its settings."
            )

    def switch(method: str) -> dict[gr.Column, gr.Column]:
        shown = {column: gr.Column(visible=method == GENERATE) for column in for_model}
        return {**shown, for_photo: gr.Column(visible=method == PAN_ZOOM)}

    method = form.controls["method"]
    method.change(switch, method, [*for_model, for_photo], **QUICK)
