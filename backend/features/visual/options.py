"""What a person asked for, each value checked on its own. A blank value is one that was not given."""

import re
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from backend.errors import Refused
from backend.features.visual.look import Angle, Camera, Light, Shot, Style
from backend.media.pan_zoom import Move
from backend.media.pictures import Fit
from backend.models.roles.visual import Output, Quality

MIN_SIDE, MAX_SIDE = 16, 4096
MAX_FRAMES = 1441  # a minute at 24 fps
MAX_FPS = 120
MAX_SEED = 2**63 - 1
MAX_VARIATIONS = 4
MAX_PROMPT = 20_000

_REPLACES = {
    **dict.fromkeys(("width", "height"), ("size", "resolution", "ratio")),
    **dict.fromkeys(("resolution", "ratio"), ("size", "width", "height")),
    "size": ("width", "height", "resolution", "ratio"),
    "seconds": ("duration", "num_frames"),
    "num_frames": ("duration", "seconds"),
    "prompt": ("caption",),
}

Resolution = Literal["192p", "480p", "720p", "1080p", "2k", "4k"]
Ratio = Literal["16:9", "9:16", "1:1", "4:3", "3:4"]


def _plain(value: object) -> object:
    """`Close-Up` and `close_up` are both "close up"; `16 : 9` is "16:9"."""
    if not isinstance(value, str):
        return value
    return re.sub(r" ?: ?", ":", re.sub(r"[\s_-]+", " ", value.strip().lower()))


def _sides(value: object) -> object:
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"\s*(\d+)\s*[xX×*]\s*(\d+)\s*", value):
        return match.groups()
    raise ValueError("write it as WIDTHxHEIGHT, such as 832x480")


def _canvas(value: object) -> object:
    text = "".join(str(value).split())
    if re.fullmatch(r"[1-9][0-9]?:[1-9][0-9]?|[0-9]{1,4}(?:(?:,[0-9]{1,4}){3})?", text):
        return text
    raise ValueError(
        "give a ratio such as 16:9, a margin in pixels, or four margins as LEFT,TOP,RIGHT,BOTTOM"
    )


T = TypeVar("T")
Choice = Annotated[T, BeforeValidator(_plain)]
Side = Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)]
Seconds = Annotated[float, Field(gt=0, le=MAX_FRAMES)]
Text = Annotated[str, Field(max_length=MAX_PROMPT)]


class Typed(BaseModel):
    """Values as a form or a flag gives them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def read(cls, values: Mapping[str, Any], whose: str = "The") -> Self:
        given = {name: value for name, value in values.items() if not _is_blank(value)}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            if first["type"] == "extra_forbidden":
                raise Refused(f"{whose} setting {name!r} is unknown or given twice; leave it out.") from error
            cure = re.sub(r"^Value error, ", "", re.sub(r"^(Input|String)\b", "it", first["msg"]))
            shown = reprlib.repr(given.get(name))
            raise Refused(f"{whose} {name.replace('_', ' ')} cannot be {shown}; {cure}.") from error

    @field_validator("*", mode="before")
    @classmethod
    def _no_booleans(cls, value: object) -> object:
        if isinstance(value, bool):  # pydantic would take it for 0 or 1
            raise ValueError("it is not a yes-or-no setting")
        return value


class Framing(Typed):
    """Size and length. These are also the run-time fields of a structured prompt."""

    width: Side | None = None
    height: Side | None = None
    size: Annotated[tuple[Side, Side], BeforeValidator(_sides)] | None = None
    resolution: Choice[Resolution] | None = None
    ratio: Choice[Ratio] | None = None
    seconds: Seconds | None = None
    duration: Seconds | None = None
    num_frames: int | None = Field(default=None, ge=1, le=MAX_FRAMES)
    fps: int | None = Field(default=None, ge=1, le=MAX_FPS)

    @property
    def has_size(self) -> bool:
        return any((self.width, self.height, self.size, self.resolution, self.ratio))

    @property
    def has_length(self) -> bool:
        return any((self.seconds, self.duration, self.num_frames))


class VisualOptions(Framing):
    """A form or a command line, less its files. Results carry it, so that it can be restored."""

    output: Output = "video"
    prompt: Text = ""  # a sentence, or a structured prompt
    caption: Text | None = None  # the caption as its owner edited it: used in place of the prompt
    negative_prompt: Text | None = None

    style: Choice[Style] | None = None
    shot: Choice[Shot] | None = None
    angle: Choice[Angle] | None = None
    light: Choice[Light] | None = None
    camera: Choice[Camera] | None = None

    quality: Choice[Quality] = "final"
    fit: Choice[Fit] = "crop"
    steps: int | None = Field(default=None, ge=1)
    guidance: float | None = Field(default=None, ge=0, le=20)
    shift: float | None = Field(
        default=None, gt=0, le=100, validation_alias=AliasChoices("shift", "flow_shift")
    )
    seed: int | None = Field(default=None, ge=-1, le=MAX_SEED)  # -1 is a new one each time, as elsewhere
    variations: int = Field(default=1, ge=1, le=MAX_VARIATIONS)

    pan_zoom: Choice[Move] | None = None  # no model: move over the picture
    lora: str | None = Field(default=None, max_length=200)
    lora_strength: float | None = Field(default=None, ge=-2, le=2)
    # Of an edit.
    strength: float | None = Field(default=None, ge=0.05, le=1)
    canvas: Annotated[str, BeforeValidator(_canvas)] | None = None  # a ratio, or margins
    enlarge: int | None = Field(default=None, ge=2, le=4)

    def changed(self, values: Mapping[str, Any]) -> Self:
        """With the given values over ours. One way to say a thing replaces the other ways."""
        given = {name: value for name, value in values.items() if not _is_blank(value)}
        replaced = {old for name in given for old in _REPLACES.get(name, ())}
        return self.read(self.model_dump(exclude=replaced) | given)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
