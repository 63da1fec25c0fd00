"""What the Video and Image tabs share: a prompt, its controls, the live plan, and variations."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, get_args

from backend.errors import QuartetError, Refused
from backend.features.visual import expansion, look, parameters
from backend.features.visual.generation import Generation
from backend.features.visual.options import MAX_VARIATIONS, Ratio, Resolution, VisualOptions
from backend.features.visual.progress import roughly
from backend.features.visual.request import Request, model_for, normalize
from backend.jobs.job import Job
from backend.models.roles.visual import Abilities
from ui.assets import EXAMPLES
from ui.page.form import Adopt, Fields, Form
from ui.page.tab import Aside, Control, Press, Reply, Tab, action
from ui.page.templates import macros

CHOICES = {
    "ratio": get_args(Ratio),
    "resolution": get_args(Resolution),
    "variations": [str(count) for count in range(1, MAX_VARIATIONS + 1)],
    **{name.lower(): get_args(getattr(look, name)) for name in ("Style", "Light", "Shot", "Angle", "Camera")},
}
EXAMPLE_PROMPTS = json.loads((EXAMPLES / "prompts.json").read_text("utf-8"))


class VisualForm(Form, frozen=True):
    """Named as the rules name them. Text even for a number: it can be empty, and a seed is never rounded."""

    prompt: str = ""
    caption: str = ""
    keeps_caption: bool = False
    negative_prompt: str = ""
    ratio: str = ""
    resolution: str = ""
    size: str = ""
    quality: str = "final"
    variations: str = "1"
    style: str = ""
    light: str = ""
    shot: str = ""
    angle: str = ""
    seed: str = ""
    steps: str = ""
    guidance: str = ""
    shift: str = ""

    @classmethod
    def fields_of(cls, request: Any, adopt: Adopt) -> Fields:
        return cls.showing(request.options) if isinstance(request, Request) else {}

    @classmethod
    def showing(cls, options: VisualOptions) -> Fields:
        size = options.size or (options.width and options.height and (options.width, options.height))
        known = options.model_dump() | {
            "size": size and "{}x{}".format(*size),
            "seconds": options.seconds or options.duration,
        }
        typed = {name: _as_typed(value) for name, value in known.items() if name in cls.model_fields}
        return typed | {"keeps_caption": bool(options.caption)}

    @property
    def title(self) -> str:
        return self.prompt

    def typed(self) -> Fields:
        given = self.model_dump(include=set(VisualOptions.model_fields))
        return given | {"caption": self.caption if self.keeps_caption else None}


V = TypeVar("V", bound=VisualForm)


class VisualTab(Tab[V]):
    name: ClassVar[Literal["video", "image"]]

    def request(self) -> Any:
        return self.normalized(self.options())

    def options(self, **overrides: object) -> VisualOptions:
        return VisualOptions.read({**self.form.typed(), "output": self.name, **overrides})

    def normalized(self, options: VisualOptions) -> Request:
        return normalize(options, self.registry)

    @cached_property
    def planned(self) -> Request | QuartetError:
        """What the form would make, even before it has a prompt."""
        try:
            return self.normalized(self.options(prompt=self.form.prompt.strip() or "…"))
        except QuartetError as error:
            return error

    def parts(self) -> dict[str, str]:
        if isinstance(request := self.planned, QuartetError):
            return {"plan": macros("fields").obstacle(request)}
        notes = []
        if isinstance(request, Generation):
            notes = [*request.notes, *self.notices([request.model])]
            notes += [
                self._estimates(request)
                if request.mode != "i2i"
                else f"With {Path(request.model.name).name}."
            ]
        return {"plan": macros("visual").facts(request, notes)}

    def controls(self) -> dict[str, Control]:
        can = self.abilities()
        return {
            "expand": Control(can.structured and not self.registry.chat().obstacle),
            "quality": Control(choices=list(can.presets)),
            "resolution": Control(choices=list(can.resolutions)),
            "guidance": Control(placeholder=f"{can.guidance:g}"),
            "shift": Control(bool(can.shift), placeholder=f"{can.shift or 0:g}"),
            "negative_prompt": Control(bool(can.negative)),
        }

    def abilities(self) -> Abilities:
        return model_for(self.name, None, self.registry).family.outputs[self.name]

    def suggested(self) -> Fields:
        if self.form.keeps_caption or not isinstance(self.planned, Generation):
            return {}
        with suppress(ValueError):  # prose is shown as it is
            return {"caption": json.dumps(json.loads(self.planned.prompt), ensure_ascii=False, indent=2)}
        return {"caption": self.planned.prompt}

    def result(self) -> str:
        job = self.project.job if self.project.job and self.project.job.result else self.version
        is_visual = job and isinstance(job.request, Request)
        return str(macros("visual").variations(job)) if is_visual else super().result()

    @action
    def expand(self, press: Press) -> Aside:
        def expanded(job: Job) -> Reply:
            changes = {"caption": job.result.text if job.result else "", "keeps_caption": True}
            return Reply(changes, unless_changed=("prompt", "caption"), note="It is under Look and caption.")

        request = self.normalized(self.options(caption=None))
        return Aside(expansion.normalize(request, self.registry.chat()), expanded)

    def opening(self, path: Path) -> Reply:
        """A result restores the whole form. A text or JSON file is only a prompt."""
        if not (made := parameters.read(path)):
            return Reply({"prompt": parameters.options_in(path).prompt, "keeps_caption": False})
        others = (offer for offer in self.offers[1:] if offer.is_open_to(self.is_host))
        model = next((offer.model.name for offer in others if offer.model.name == made.model), "")
        return Reply(self.form.showing(made.options) | {"model": model})

    def _estimates(self, request: Generation) -> str:
        said = []
        for quality in request.can.presets:
            with suppress(Refused):  # one preset may be past the host's limits
                preset = self.normalized(request.options.changed({"quality": quality}))
                if isinstance(preset, Generation) and (seconds := self.studio.estimate(preset)):
                    said.append(f"{quality.capitalize()} takes about {roughly(seconds * len(preset.seeds))}.")
        return " ".join(said) or "Time estimates appear after the first job."


def _as_typed(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
