"""The folded-away controls: how the script is said, checked and saved."""

import gradio as gr

from backend.features.speech.request import Options
from backend.features.speech.style import make_style
from backend.models.roles.speech import SpeechFamily
from ui.page.job_view import Values
from ui.page.voice.recording import FORMAT_LABELS


class StyleControls:
    """Shows what the cloning model or a stock voice can follow."""

    def __init__(self, clones: SpeechFamily, stock: SpeechFamily) -> None:
        controls = {**stock.controls, **clones.controls}
        with gr.Accordion("Style and output", open=False):
            with gr.Row():
                self._choices = {
                    control: gr.Dropdown(
                        [("Natural", ""), *((value.title(), value) for value in values)],
                        value="",
                        label=control.title(),
                        filterable=False,
                        min_width=120,
                    )
                    for control, values in controls.items()
                    if values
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
                info=f"{clones.label} speaks the turns together; every voice must be cloned from a clip",
                visible=bool(clones.podcast_tokens),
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
