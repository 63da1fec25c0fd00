"""The header: the hardware in use, and what is loaded."""

from html import escape
from pathlib import Path

import gradio as gr

from backend.studio import Studio
from ui.assets import ASSETS
from ui.page.context import QUICK

REFRESH_SECONDS = 3


def build(studio: Studio, blocks: gr.Blocks) -> None:
    with gr.Row(elem_id="header"):
        gr.HTML(
            f'<div class="brand">{(ASSETS / "icon.svg").read_text("utf-8")}<div><h1>Quartet</h1>'
            "<p>Video, images, voices and captions</p></div></div>",
            apply_default_css=False,
        )
        chips = gr.HTML(_chips(studio), elem_id="engine", apply_default_css=False)
    gr.on([blocks.load, gr.Timer(REFRESH_SECONDS).tick], lambda: _chips(studio), outputs=chips, **QUICK)
    if notices := studio.machine.notices:
        gr.HTML(f'<p class="notice">{escape(" ".join(notices))}</p>', apply_default_css=False)
    if studio.settings.public:
        gr.HTML(_public_notice(studio), apply_default_css=False)


def _chips(studio: Studio) -> str:
    gpu, cores = studio.machine.gpu, studio.machine.hardware.cores
    chips = [_chip(f"{gpu.name} · {gpu.gib:.0f} GB" if gpu else f"CPU · {cores} cores", "hardware")]
    remote = {model.family.label: None for model in studio.registry.by_job().values() if model.url}
    chips += [_chip(f"{label} · remote", "loaded") for label in remote]
    for model, presence in studio.models().items():
        name = Path(model.name).name
        chips.append(_chip(name if presence == "loaded" else f"{name} · {presence}", presence))
    if len(chips) == 1:
        chips.append(_chip("No model loaded", "asleep"))
    return f'<ul class="chips">{"".join(chips)}</ul>'


def _chip(text: str, kind: str) -> str:
    return f'<li class="chip {kind}">{escape(text)}</li>'


def _public_notice(studio: Studio) -> str:
    limits = studio.settings
    return (
        '<p class="notice">This is a public studio. Other visitors cannot see your work, but its host can. '
        f"What you store is deleted after {limits.keep_hours:g} hours. You have {limits.hourly_minutes:g} "
        f"minutes of model time an hour, and {limits.max_pending} jobs at once.</p>"
    )
