"""The real app, whose one tab runs scripted jobs. Its model is the folder `model` where it runs."""

import os
import sys
from pathlib import Path

from backend.errors import Refused
from backend.features.tasks import TASKS
from tests.support import scripted
from tests.support.app import ROOT
from ui import cli

COMMAND = [
    sys.executable,
    "-c",
    f"import sys; sys.path.insert(0, {str(ROOT)!r}); import {__name__} as app; app.main()",
]


def build_tab(page):
    import gradio as gr

    from ui.page.job_view import JobView

    stall = float(os.environ.get("SCRIPTED_STALL_SECONDS", 300))
    model = scripted.scripted_model(Path("model").absolute(), slots=2, stall_seconds=stall)
    steps, file, run = gr.Textbox(label="Steps"), gr.File(label="File"), gr.Button("Run")

    def make_request(values, owner):
        if not values[steps]:
            raise Refused("There are no steps; type one.")
        return scripted.Scripted(model, tuple(values[steps].split(", ")), values[file] and Path(values[file]))

    JobView(page, "scripted", empty="Nothing yet.").run_on(run, {steps, file}, make_request)


def main():
    os.environ["GRADIO_TEMP_DIR"] = str(Path(os.environ["QUARTET_DATA_DIR"], "uploads").resolve())
    from ui.page import layout

    layout.TABS = {"scripted": ("Scripted", build_tab)}
    TASKS.update(scripted.TASKS)
    cli.main()
