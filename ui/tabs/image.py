"""The Image tab."""

import gradio as gr

from backend.catalog import lingbot
from backend.errors import Refused
from backend.requests.visual.generation import painting_for
from ui.page import Page
from ui.tabs.visual.form import Form
from ui.tabs.visual.workbench import Workbench


def build(page: Page) -> None:
    try:
        painting = painting_for(page.studio.lineup.image(), "image")
    except Refused:  # the settings name a LingBot that cannot run here, as the plan will say
        painting = lingbot.IMAGE
    form = Form("image", painting)
    bench = Workbench(page, form)
    with gr.Row(elem_classes="visual-tab"):
        with gr.Column(scale=5, min_width=320):
            form.add_prompt()
            bench.add_tools()
            form.add_shape()
            form.add_quality()
            bench.add_button()
            form.add_look()
            form.add_sampling()
            form.add_exact()
            bench.add_examples()
        with gr.Column(scale=6, min_width=320):
            bench.add_view(
                "Your image appears here. Drop an earlier one on this tab to restore its settings."
            )
