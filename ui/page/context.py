"""What a tab's builder gets: the studio, and a way to link to the other tabs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from backend.studio import Studio

# For a handler that returns at once: no spinner, no place in Gradio's queue, no entry in its API list.
QUICK: dict[str, Any] = {"queue": False, "show_progress": "hidden", "api_visibility": "private"}


def signal() -> gr.Textbox:
    """Unseen text, held by the browser. Unlike a gr.State's, its `change` fires after a QUICK handler."""
    return gr.Textbox(visible="hidden", container=False)


@dataclass
class Page:
    studio: Studio
    blocks: gr.Blocks
    tabs: gr.Tabs  # their ids are "video", "image", "voice" and "transcription"
    offered: dict[str, Any] = field(default_factory=dict)
    job_ids: dict[str, gr.Textbox] = field(default_factory=dict)  # each job view's, by its name
    links: list[Callable[[], object]] = field(default_factory=list)

    def offer(self, name: str, component: Any) -> None:
        """Lets other tabs fill this component."""
        self.offered[name] = component

    def later(self, link: Callable[[], object]) -> None:
        """Runs once every tab is built, when all that is offered is there."""
        self.links.append(link)
