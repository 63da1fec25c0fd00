"""The controls of a picture or a video, each named as the rules name it."""

from typing import Any, get_args

import gradio as gr

from backend.features.visual import look
from backend.features.visual.options import MAX_VARIATIONS, Ratio, Resolution, VisualOptions
from backend.media.pan_zoom import Move
from backend.models.roles.visual import Abilities, Output
from ui.page.context import signal
from ui.page.job_view import Values

GENERATE, PAN_ZOOM, CLIP = "generate", "pan-zoom", "clip"  # also classes in assets/visual.css
_METHODS = [("Generate with AI", GENERATE), ("Pan and zoom", PAN_ZOOM), ("Narrated clip", CLIP)]

_PLACEHOLDERS = {
    "video": "A paper boat drifts down a rainy street, past glowing shop windows",
    "image": "A lighthouse on a cliff, with waves breaking below",
}


class Form:
    """A tab calls the `add_` methods in the order of its layout."""

    def __init__(self, output: Output, can: Abilities) -> None:
        self.output, self.can = output, can
        self.controls: dict[str, Any] = {}

    @property
    def inputs(self) -> set[Any]:
        return {*self.controls.values(), self.caption, self.keeps_caption}

    def options(self, values: Values, **overrides: object) -> VisualOptions:
        typed = {name: values[control] for name, control in self.controls.items()}
        if typed.pop("method", None) == GENERATE:
            typed["pan_zoom"] = None
        caption = values[self.caption] if values[self.keeps_caption] else None
        return VisualOptions.read({**typed, "caption": caption, "output": self.output, **overrides})

    def fill(self, options: VisualOptions) -> Values:
        size = options.size or (options.width and options.height and (options.width, options.height))
        known = options.model_dump() | {
            "size": size and "{}x{}".format(*size),
            "seconds": options.seconds or options.duration,
            "method": PAN_ZOOM if options.pan_zoom else GENERATE,
            "pan_zoom": options.pan_zoom or get_args(Move)[0],
        }
        shown = {control: _as_typed(known[name]) for name, control in self.controls.items()}
        return shown | self.edited(options.caption)

    def edited(self, caption: str | None) -> Values:
        return {self.keeps_caption: True, self.caption: caption} if caption else {self.keeps_caption: False}

    def show_built_after(self, event: Any) -> None:
        """In the browser, which alone knows whether the person began to edit while the reply was coming."""
        choose = "(built, keeps, typed) => keeps || !built ? typed : built"
        event.then(None, [self.built, self.keeps_caption, self.caption], self.caption, js=choose)

    def add_method(self, first: str) -> None:
        self.controls["method"] = gr.Radio(
            _METHODS, value=first, label="Method", container=False, elem_id="method"
        )

    def add_prompt(self) -> None:
        self.controls["prompt"] = gr.Textbox(
            label="Prompt",
            info="A sentence, or LingBot's structured JSON" if self.can.structured else None,
            placeholder=_PLACEHOLDERS[self.output],
            lines=3,
            max_lines=10,
        )

    def add_fit(self) -> None:
        choices = [("Crop to fill", "crop"), ("Pad to fit", "pad")]
        self.controls["fit"] = gr.Radio(choices, value="crop", label="Fit", container=False)

    def add_move(self) -> None:
        moves = get_args(Move)
        self.controls["pan_zoom"] = gr.Radio(_labelled(moves), value=moves[0], label="Move")

    def add_shape(self) -> None:
        with gr.Row():
            self._menu("ratio", "Shape", Ratio)
            self._choose("resolution", "Resolution", self._resolutions())
            if self.output == "video":
                self._blank("seconds", "Seconds", round(self.can.frames / self.can.fps))

    def add_quality(self) -> None:
        counts = [str(count) for count in range(1, MAX_VARIATIONS + 1)]
        with gr.Row():
            self.controls["quality"] = gr.Radio(
                _labelled(tuple(sorted(self.can.presets))), value="final", label="Quality", min_width=200
            )
            self.controls["variations"] = gr.Radio(counts, value="1", label="Variations", min_width=290)

    def add_look(self) -> None:
        with gr.Accordion("Look and caption", open=False, elem_classes="look"):
            with gr.Row():
                self._menu("style", "Style", look.Style)
                self._menu("light", "Light", look.Light)
            with gr.Row():
                self._menu("shot", "Shot size", look.Shot)
                self._menu("angle", "Angle", look.Angle)
                if self.output == "video":
                    self._menu("camera", "Camera move", look.Camera)
            self.caption = gr.Textbox(
                label="What the model reads", lines=6, max_lines=16, elem_classes="caption"
            )
            self.keeps_caption = gr.Checkbox(label="Use my edits; untick to build it again")
        self.built = signal()

    def add_sampling(self) -> None:
        """Only what this model has."""
        with gr.Accordion("Seed and sampling", open=False):
            with gr.Row():
                self._blank("seed", "Seed", "Random")
                self._blank("steps", "Steps", "Auto")
                self._blank("guidance", "Guidance", self.can.guidance)
                if self.can.shift:
                    self._blank("shift", "Shift", self.can.shift)
            if self.can.negative:
                self._blank(
                    "negative_prompt", "Negative prompt", "The authors' list, less your style", lines=3
                )

    def add_exact(self) -> None:
        is_video = self.output == "video"
        with gr.Accordion("Exact size and length" if is_video else "Exact size", open=False), gr.Row():
            self._blank("size", "Size", "Width x height")
            if is_video:
                self._blank("num_frames", "Frames", "From seconds")
                self._blank("fps", "Frame rate", self.can.fps)

    def _resolutions(self) -> list[tuple[str, str]]:
        """Pan and zoom shares the control, and can make those that the model cannot."""
        offered = get_args(Resolution) if self.output == "video" else self.can.resolutions
        return [
            (name if name in self.can.resolutions else f"{name} (pan and zoom)", name) for name in offered
        ]

    def _menu(self, name: str, label: str, choices: object) -> None:
        self._choose(name, label, _labelled(get_args(choices)))

    def _choose(self, name: str, label: str, choices: list[tuple[str, str]]) -> None:
        self.controls[name] = gr.Dropdown(
            [("Auto", ""), *choices],
            value="",
            label=label,
            filterable=False,
            min_width=96,
        )

    def _blank(self, name: str, label: str, default: object, lines: int = 1) -> None:
        """Text even for a number: it can stay empty, and a browser's numbers would round a long seed."""
        self.controls[name] = gr.Textbox(label=label, placeholder=str(default), max_lines=lines, min_width=96)


def _labelled(choices: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(choice.capitalize().replace("3d", "3D"), choice) for choice in choices]


def _as_typed(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
