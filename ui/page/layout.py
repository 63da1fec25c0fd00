"""The whole page: the header, the four tabs and the history."""

import gradio as gr

from backend.studio import Studio
from ui.api import endpoints
from ui.page import header, history, js, privacy
from ui.page.context import Page
from ui.page.transcription import tab as transcription_tab
from ui.page.visual import tabs as visual_tabs
from ui.page.voice import tab as voice_tab
from ui.web.uploads import Uploads
from ui.web.visitors import Visitors

TABS = {
    "video": ("Video", visual_tabs.build_video),
    "image": ("Image", visual_tabs.build_image),
    "voice": ("Voice cloning", voice_tab.build),
    "transcription": ("Transcription", transcription_tab.build),
}


def build_page(studio: Studio, visitors: Visitors, uploads: Uploads) -> gr.Blocks:
    blocks = gr.Blocks(title="Quartet", analytics_enabled=False, fill_width=True)
    with blocks:
        endpoints.build(studio)  # first, so that no tab's handler takes their names
        header.build(studio, blocks)
        with gr.Tabs(elem_id="tabs") as tabs:
            page = Page(studio, blocks, tabs)
            for name, (label, build) in TABS.items():
                with gr.Tab(label, id=name, elem_id=f"{name}-tab", render_children=True):
                    build(page)
        blocks.load(None, js=js.call("page.keepTab"))
        for link in page.links:
            link()
        history.build(page, uploads, {name: label for name, (label, _) in TABS.items()})
        if visitors.are_told_apart:
            privacy.build(page, visitors, uploads)
    return blocks
