"""The folded-away controls: how the script is said, checked and saved."""

import gradio as gr

from backend.catalog import ming, piper
from backend.catalog.speech import Abilities
from backend.requests.speech.request import Options
from backend.requests.speech.style import make_style
from ui.job_view import Values
from ui.tabs.voice.recording import FORMAT_LABELS


class Delivery:
    """Shows what the cloning model or a stock voice can follow."""

    def __init__(self, clones: Abilities) -> None:
        controls = {*clones.controls, *piper.ABILITIES.controls}
        with gr.Accordion("Style and output", open=False):
            with gr.Row():
                self._choices = {
                    control: gr.Dropdown(
                        [("Natural", ""), *((value.title(), value) for value in values)],
                        value="",
                        label=control.title(),
                        filterable=False,
                        min_width=120,
                        visible=control in controls,
                    )
                    for control, values in ming.CHOICES.items()
                }
            self._description = gr.Textbox(
                label="Described style",
                placeholder="A calm late-night radio host, close to the microphone",
                visible="description" in controls,
            )
            self._check = gr.Checkbox(
                True,
                label="Check the speech",
                info="Listens to every line, and retakes one that drops or adds words",
            )
            self._podcast = gr.Checkbox(
                label="Podcast mode",
                info="Ming speaks the turns together; every voice must be cloned from a clip",
                visible=clones.speaks_podcasts,
            )
            self.plain = gr.Checkbox(label="Plain text", info="Reads “Name:” aloud instead of changing voice")
            self._format = gr.Radio(
                [(label, name) for name, label in FORMAT_LABELS.items()], value="wav", label="Format"
            )
        self.inputs = {
            *self._choices.values(),
            self._description,
            self._check,
            self._podcast,
            self.plain,
            self._format,
        }

    def options(self, values: Values) -> Options:
        choices = {control: values[field] for control, field in self._choices.items()}
        return Options(
            style=make_style(values[self._description] or "", **choices),
            check=values[self._check],
            podcast=values[self._podcast],
            plain=values[self.plain],
            format=values[self._format],
        )
