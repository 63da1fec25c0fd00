"""The Video tab: generated video where LingBot can run; pan and zoom, and narrated clips, anywhere."""

from functools import partial

import gradio as gr

from backend.catalog import lingbot
from backend.jobs.job import Job
from backend.requests.clip.request import NarratedClip
from backend.studio import Studio
from ui.page import QUICK, Page
from ui.tabs.clip import result
from ui.tabs.clip.form import ClipForm
from ui.tabs.visual import gallery
from ui.tabs.visual.form import CLIP, GENERATE, PAN_ZOOM, Form
from ui.tabs.visual.start import Source
from ui.tabs.visual.workbench import Workbench

_NO_ENGINE = (
    '<p class="notice"><b>Generated video needs an NVIDIA GPU or an engine\'s URL.</b> '
    "Serve LingBot-Video with vLLM-Omni, and start Quartet with "
    "<code>QUARTET_VIDEO_URL=http://HOST:8000</code>. Pan and zoom and narrated clips work here.</p>"
)
_EMPTY = "Your video appears here. Drop an earlier one on this tab to restore its settings."


def build(page: Page) -> None:
    generates = page.studio.lineup.generates_video
    first = GENERATE if generates else PAN_ZOOM
    form = Form("video", lingbot.VIDEO)
    bench = Workbench(page, form)
    with gr.Row(elem_classes="visual-tab"):
        with gr.Column(scale=5, min_width=320):
            form.add_method(first)
            with _only_for(GENERATE, PAN_ZOOM):
                if not generates:
                    gr.HTML(_NO_ENGINE, apply_default_css=False)
                with _only_for(GENERATE):
                    form.add_prompt()
                    bench.add_tools()
                start = bench.add_start()
                with _only_for(PAN_ZOOM):
                    form.add_move()
                form.add_shape()
                with _only_for(GENERATE):
                    form.add_quality()
                bench.add_button()
                form.add_exact()
                with _only_for(GENERATE):
                    form.add_look()
                    form.add_sampling()
                    bench.add_examples()
            with _only_for(CLIP):
                clip = ClipForm(page)
        with gr.Column(scale=6, min_width=320):
            view = bench.add_view(_EMPTY, partial(_render, page.studio))

    def suit(chosen: str, source: Source | None) -> str:
        """Animate this and Extend can be pressed whichever method is showing."""
        return first if source and (source.is_clip or chosen == CLIP) else chosen

    method = form.controls["method"]
    start.changed.change(suit, [method, start.source], method, **QUICK)
    clip.wire(view, on_restore={method: CLIP})


def _only_for(*methods: str) -> gr.Column:
    """The style sheet hides it under the other methods."""
    return gr.Column(elem_classes=["by-method", *(f"for-{method}" for method in methods)])


def _render(studio: Studio, job: Job) -> str:
    return result.render(studio, job) if isinstance(job.request, NarratedClip) else gallery.render(job)
