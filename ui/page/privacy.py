"""Where visitors are told apart: a visitor's API key, and "Delete my data"."""

import gradio as gr

from ui.page import js
from ui.page.context import QUICK, Page
from ui.web.uploads import Uploads
from ui.web.visitors import Visitors, owner_of


def build(page: Page, visitors: Visitors, uploads: Uploads) -> None:
    with gr.Accordion("Your data", open=False, elem_id="privacy") as panel:
        key = gr.Textbox(
            label="API key",
            info="Programs that send it act as you. Keep it to yourself.",
            interactive=False,
            buttons=["copy"],
        )
        delete = gr.Button("Delete my data", variant="stop")
    sure = gr.Checkbox(visible="hidden")

    def show_key(request: gr.Request) -> str:
        return visitors.token(owner_of(request))

    def forget(sure: bool, request: gr.Request) -> None:
        if sure:
            page.studio.forget(owner_of(request))
            uploads.forget(owner_of(request))

    panel.expand(show_key, outputs=key, **QUICK)
    delete.click(forget, sure, js=js.call("page.askToForget"), **QUICK).then(
        None, js=js.call("page.reloadIfForgotten")
    )
