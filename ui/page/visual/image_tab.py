"""The Image tab."""

import gradio as gr

from ui.page.context import Page
from ui.page.visual.controller import Controller
from ui.page.visual.form import Form


def build(page: Page) -> None:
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
