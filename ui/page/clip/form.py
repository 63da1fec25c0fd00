"""The narrated clip's form: the storyboard, the voice, the format and the music."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from typing import Any, get_args

import gradio as gr

from backend.errors import QuartetError, Refused
from backend.features.clip.request import Format, NarratedClip, Ratio, clip_request
from backend.features.clip.storyboard import Panel
from backend.features.speech.voice import DEFAULT_VOICE
from backend.media import music
from ui.page import results
from ui.page.clip.storyboard import Storyboard
from ui.page.context import QUICK, Page
from ui.page.job_view import JobView, Values
from ui.page.visual import plan
from ui.page.voice.cast import STOCK, UNSAVED, voice_choices
from ui.web.visitors import owner_of


class ClipForm:
    def __init__(self, page: Page) -> None:
        self._page, self._studio = page, page.studio
        self._storyboard = Storyboard(animates=not page.studio.registry.video().obstacle)
        with gr.Row(elem_classes="prompt-tools"):
            self._add_photos = gr.UploadButton(
                "Add photos", file_count="multiple", size="sm", elem_classes="clip-photos"
            )
            self._split = gr.Button("Split into shots", size="sm", elem_classes="clip-script")
            self._add_music = gr.UploadButton("Add music", size="sm")
            self._drop_music = gr.Button(size="sm", visible=False, elem_classes="clip-music")
            self._pick_photo = gr.UploadButton(elem_classes="clip-picker")  # a card opens it
        self._music = gr.State()
        with gr.Row():
            # Custom values, since each visitor's saved voices are not among the page's own choices.
            self._voice = gr.Dropdown(STOCK, value=DEFAULT_VOICE, label="Voice", allow_custom_value=True)
            ratio = gr.Radio(
                get_args(Ratio), value="9:16", label="Shape", min_width=250, elem_id="clip-ratio"
            )
        styles = [("A few words", "social"), ("Two lines", "standard")]
        with gr.Row():
            captions = gr.Dropdown(styles, label="Captions", filterable=False, min_width=150)
            resolution = gr.Dropdown(
                ["480p", "720p", "1080p"], value="720p", label="Resolution", filterable=False, min_width=130
            )
            quality = gr.Dropdown(
                [("Final", "final"), ("Draft", "draft")],
                label="Generated shots",
                filterable=False,
                min_width=130,
            )
        self._format: dict[str, Any] = {
            "ratio": ratio,
            "captions": captions,
            "resolution": resolution,
            "quality": quality,
        }
        self._plan = gr.HTML(elem_classes="plan", apply_default_css=False)
        self._go = gr.Button("Make clip", variant="primary")

    def wire(self, view: JobView, on_restore: Values) -> None:
        """`on_restore` is what else the page must show when a clip's job comes into view."""
        storyboard, self._view = self._storyboard, view
        inputs: set[Any] = {*storyboard.components, *self._format.values(), self._voice, self._music}
        arranged = [*storyboard.components, view.problem]
        tune = [self._music, self._add_music, self._drop_music]

        def restore(job_id: str, request: gr.Request) -> Values:
            job = view.job(job_id, request)
            if job and isinstance(job.request, NarratedClip):
                return self._restored(job.request) | on_restore
            return {self._voice: gr.skip()}

        view.run_on(self._go, inputs, self._request, edits=True)
        view.job_id.change(restore, view.job_id, [*inputs, *tune[1:], *on_restore], **QUICK)
        self._add_photos.upload(self._arranging(self._added), {*inputs, self._add_photos}, arranged, **QUICK)
        self._pick_photo.upload(self._arranging(self._picked), {*inputs, self._pick_photo}, arranged, **QUICK)
        self._split.click(self._arranging(self._scripted), inputs, arranged, **QUICK)
        self._add_music.upload(self._music_added, self._add_music, [*tune, view.problem], **QUICK)
        self._drop_music.click(lambda: self._showing_music(None), outputs=tune, **QUICK)
        edits = [
            storyboard.cards.change,
            storyboard.cards.input,
            *(control.change for control in self._format.values()),
        ]
        gr.on(edits, self._replan, inputs, self._plan, trigger_mode="always_last", **QUICK)
        self._page.later(self._follow_voices)

    def _follow_voices(self) -> None:
        def choices(request: gr.Request) -> Values:
            offered = voice_choices(self._studio.voices(owner_of(request)))
            return {self._voice: gr.update(choices=[choice for choice in offered if choice[1] != UNSAVED])}

        changes = [self._page.blocks.load, self._page.offered["voice.changed"].change]
        gr.on(changes, choices, outputs=self._voice, **QUICK)

    def _request(self, values: Values, owner: str) -> NarratedClip:
        registry = self._studio.registry
        voice = self._studio.voices(owner).voice(registry, values[self._voice] or DEFAULT_VOICE)
        return clip_request(
            registry, self._storyboard.panels(values), voice, self._read(values), values[self._music]
        )

    def _read(self, values: Values) -> Format:
        return Format.read({name: values[control] for name, control in self._format.items()})

    def _replan(self, values: Values) -> str:
        try:
            panels = self._storyboard.panels(values)
            clip = clip_request(self._studio.registry, panels, None, self._read(values)) if panels else None
        except QuartetError as error:
            return plan.obstacle(error)
        if not clip:
            return ""
        shots = f"{len(clip.shots)} shot{'s' * (len(clip.shots) > 1)}"
        facts = f"{clip.size[0]} × {clip.size[1]} · {shots} · about {clip.expected_seconds:.0f} s"
        notices = filter(None, map(self._studio.download_notice, clip.models))
        notes = "".join(f'<p class="note">{escape(notice)}</p>' for notice in notices)
        return f'<p class="facts"><b>Narrated clip</b> {facts}</p>{notes}'

    def _arranging(self, arrange: Callable[[Values], Sequence[Panel]]) -> Callable[[Values], Values]:
        def handler(values: Values) -> Values:
            try:
                return {**self._storyboard.show(arrange(values)), self._view.problem: ""}
            except QuartetError as error:
                return {self._view.problem: results.problem(str(error))}

        return handler

    def _added(self, values: Values) -> Sequence[Panel]:
        return self._storyboard.panels(values, [Path(path) for path in values[self._add_photos]])

    def _picked(self, values: Values) -> Sequence[Panel]:
        return self._storyboard.with_picked(values, Path(values[self._pick_photo]))

    def _scripted(self, values: Values) -> Sequence[Panel]:
        if not (values[self._storyboard.script] or "").strip():
            raise Refused("The script is empty; write a line for each shot.")
        return self._storyboard.panels(values)

    def _music_added(self, path: str) -> Values:
        try:
            music.check(Path(path))
        except QuartetError as error:
            return {self._view.problem: results.problem(str(error))}
        return {**self._showing_music(Path(path)), self._view.problem: ""}

    def _showing_music(self, path: Path | None) -> Values:
        return {
            self._music: path,
            self._add_music: gr.update(visible=not path),
            self._drop_music: gr.update(visible=bool(path), value=f"Remove {path.name}" if path else ""),
        }

    def _restored(self, clip: NarratedClip) -> Values:
        ((_, voice),) = clip.speech.cast
        chosen = {control: getattr(clip.format, name) for name, control in self._format.items()}
        storyboard = self._storyboard.show([shot.panel for shot in clip.shots])
        return {**storyboard, **chosen, **self._showing_music(clip.music), self._voice: voice.name}
