"""What a video starts from: an upload, an image to animate, or a clip to extend."""

import base64
import secrets
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from pathlib import Path

import gradio as gr

from backend.errors import QuartetError
from backend.features.visual.request import Request
from backend.media import pictures, video
from backend.media.pictures import Fit, Size
from ui.page import js, results
from ui.page.context import QUICK, Page, signal
from ui.page.job_view import JobView, Values
from ui.page.visual.form import Form
from ui.web.visitors import owner_of

_PREVIEW_SIDE = 400


@dataclass(frozen=True)
class Source:
    path: Path
    is_clip: bool = False

    @property
    def references(self) -> tuple[Path, ...]:
        return () if self.is_clip else (self.path,)

    @property
    def extends(self) -> Path | None:
        return self.path if self.is_clip else None


class SourcePicker:
    """The source is kept on the server, so a result never passes through Gradio's file cache."""

    def __init__(self, form: Form) -> None:
        self.source, self.changed = gr.State(), signal()
        # Not gr.Image, which would decode the file before our limits could refuse it.
        self._upload = gr.File(label="Start from a picture", height=130, elem_classes="picture-drop")
        with gr.Column(elem_classes="start"):
            self.preview = gr.HTML(js_on_load=js.on_load("visual.connectStart"), apply_default_css=False)
            form.add_fit()

    def wire(self, page: Page, view: JobView) -> None:
        def uploaded(path: str) -> Values:
            try:
                pictures.measure(Path(path))
            except QuartetError as error:
                return {self._upload: None, view.problem: results.problem(str(error))}
            return {self._upload: None, view.problem: "", **self._set(Source(Path(path)))}

        def clicked(button: gr.EventData, request: gr.Request) -> Values:
            if button.start == "remove":
                return self._set(None)
            try:
                path = page.studio.file(str(button.job), str(button.name), owner_of(request))
            except QuartetError as error:
                raise gr.Error(escape(str(error)), print_exception=False) from error
            return {**self._set(Source(path, button.start == "extend")), page.tabs: gr.Tabs(selected="video")}

        source = [self.source, self.changed]
        self._upload.upload(uploaded, self._upload, [self._upload, view.problem, *source], **QUICK)
        self.preview.submit(clicked, outputs=[*source, page.tabs], **QUICK)

    def _set(self, source: Source | None) -> Values:
        return {self.source: source, self.changed: secrets.token_hex(4)}


def preview(source: Source | None, request: Request | None) -> str:
    """The first frame as it will be cropped or padded. There is no request while the form is refused."""
    if not source:
        return ""
    picture = ""
    if request:
        url = thumbnail(source.path, request.size, request.options.fit, _PREVIEW_SIDE, source.is_clip)
        picture = f'<img src="{url}" alt="First frame">'
    what = "Continues from the last frame of" if source.is_clip else "Starts from"
    return (
        f'<figure class="source">{picture}<figcaption><span>{what} <b>{escape(source.path.name)}</b></span>'
        '<button data-start="remove">Remove</button></figcaption></figure>'
    )


@lru_cache(maxsize=128)
def thumbnail(path: Path, size: Size, fit: Fit, side: int, is_clip: bool = False) -> str:
    """A data URL of a picture, or of a clip's last frame, in the shape of `size`."""
    picture = video.last_frame(path) if is_clip else pictures.load(path)
    width, height = (max(1, round(each * side / max(size))) for each in size)
    jpeg = pictures.encode(pictures.fit(picture, (width, height), fit), "JPEG")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
