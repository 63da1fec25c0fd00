"""The recordings to transcribe, and the options."""

from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from backend.errors import Refused
from backend.features.transcription.options import Options
from backend.media.captions.shaping import STYLES
from backend.media.languages import LANGUAGES
from backend.media.probe import Track, probe
from ui.page.context import QUICK
from ui.page.job_view import Values


@dataclass(frozen=True)
class Form:
    files: gr.File
    microphone: gr.Audio
    source: gr.State  # which of those two is in view
    language: gr.Dropdown
    track: gr.Dropdown
    start: gr.Button
    names: gr.Textbox
    translate: gr.Checkbox
    style: gr.Dropdown
    word_times: gr.Checkbox

    def inputs(self) -> set[object]:
        return set(vars(self).values()) - {self.start}

    def paths(self, values: Values) -> list[Path]:
        given = [values[self.microphone]] if values[self.source] == "microphone" else values[self.files]
        return [Path(path) for path in given or () if path]

    def options(self, values: Values) -> Options:
        return Options(
            language=values[self.language] or "",
            names=values[self.names] or "",
            translate=values[self.translate],
            track=values[self.track] or None,
            word_times=values[self.word_times],
            style=values[self.style] or "",
            playable=True,
        )


def build_form(times_words_anyway: bool) -> Form:
    with gr.Tabs(elem_id="transcription-source") as sources:
        with gr.Tab("Files", id="files") as upload:
            files = gr.File(label="Sound, video, or SRT and VTT", file_count="multiple", height=170)
        with gr.Tab("Microphone", id="microphone") as record:
            microphone = gr.Audio(
                sources=["microphone"],
                type="filepath",
                format=None,
                show_label=False,
                editable=False,
                buttons=[],
            )
    source = gr.State("files")
    upload.select(lambda: "files", outputs=source, **QUICK)
    record.select(lambda: "microphone", outputs=source, **QUICK)
    languages = [("Detect it", "auto"), *((name, code) for code, name in LANGUAGES.items())]
    language = gr.Dropdown(languages, value="auto", label="Spoken language")
    track = gr.Dropdown([("Default", 0)], value=0, label="Audio track", visible=False)
    start = gr.Button("Transcribe", variant="primary")
    with gr.Accordion("More options", open=False):
        names = gr.Textbox(label="Names and jargon", placeholder="Siobhán, Kubernetes, OKRs", lines=2)
        translate = gr.Checkbox(label="Translate to English")
        styles = [("By language", ""), *((style.label, name) for name, style in STYLES.items())]
        style = gr.Dropdown(styles, value="", label="Caption style")
        word_times = gr.Checkbox(
            True,
            label="Time every word",
            info="Faster without, but captions may lag.",
            visible=not times_words_anyway,
        )
    files.change(_offer_tracks, files, track, **QUICK)
    # Files may also arrive from another tab or an example, while the microphone is in view.
    files.change(lambda: ("files", gr.Tabs(selected="files")), outputs=[source, sources], **QUICK)
    return Form(files, microphone, source, language, track, start, names, translate, style, word_times)


def _offer_tracks(paths: list[str] | None) -> gr.Dropdown:
    """The choice appears only for a file that has one."""
    try:
        tracks = probe(Path(paths[0])).tracks if paths else ()
    except Refused:  # said when the person asks for a transcript
        tracks = ()
    choices = [("Default", 0), *((_describe(n, track), n) for n, track in enumerate(tracks, 1))]
    return gr.Dropdown(choices, value=0, visible=len(tracks) > 1)


def _describe(number: int, track: Track) -> str:
    return f"Track {number} ({', '.join(filter(None, (track.language, track.codec)))})"
