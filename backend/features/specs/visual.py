"""Images, edits and videos."""

from typing import Any, ClassVar

from pydantic import ConfigDict, Field

from backend.features.prompts.caller import Caller
from backend.features.specs.base import File, Spec
from backend.features.visual import expansion
from backend.features.visual.edit import Mask
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import Request, normalize
from backend.models.roles.visual import Output


class VisualSpec(Spec):
    model_config = ConfigDict(extra="allow")
    job: ClassVar[Output]
    settings = VisualOptions

    model: str = ""
    images: list[File] = Field(default_factory=list)
    """For an image, the picture to edit and up to three references. For a video, the one to start from."""
    expand: bool = False
    """Only have the chat model write the full caption, to send back as `caption`."""

    def request(self, caller: Caller) -> Any:
        request = self.settled(caller)
        return expansion.normalize(request, caller.registry.chat()) if self.expand else request

    def settled(self, caller: Caller, dry_run: bool = False) -> Request:
        return normalize(
            VisualOptions.read({**(self.model_extra or {}), "output": self.job}),
            caller.registry,
            [caller.named(each, "images") for each in self.images],
            model_name=caller.model(self.job, self.model) or None,
            dry_run=dry_run,
            **self._more(caller),
        )

    def _more(self, caller: Caller) -> dict[str, Any]:
        raise NotImplementedError


class ImageSpec(VisualSpec):
    """Make an image, or edit a picture: all of it, a masked part, its `canvas`, or `enlarge` it."""

    job = "image"
    example: ClassVar = {"prompt": "A red fox in snow", "ratio": "1:1", "seed": 7}

    mask: File = None
    """Its transparent part may change, or without any its white part."""

    def _more(self, caller: Caller) -> dict[str, Any]:
        return {"mask": Mask(caller.optional(self.mask, "mask"))}


class VideoSpec(VisualSpec):
    """Make a video from a prompt or a picture; or with `pan_zoom` and no model, move over a picture."""

    job = "video"
    example: ClassVar = {"prompt": "A red fox runs through snow", "seconds": 3}

    extend: File = None
    """A generated clip to continue."""

    def _more(self, caller: Caller) -> dict[str, Any]:
        return {"extends": caller.optional(self.extend, "extend")}
