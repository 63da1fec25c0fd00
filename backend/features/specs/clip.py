"""Narrated clips, and the brands that they carry."""

from dataclasses import replace
from typing import Any, ClassVar

from pydantic import ConfigDict, Field

from backend.errors import Refused
from backend.features.brands import Brand
from backend.features.clip.request import Format, clip_request
from backend.features.clip.staging import clip_preview
from backend.features.clip.storyboard import Motion, Panel, adjusted, arrange, lay_out
from backend.features.prompts.caller import Caller
from backend.features.saving import SaveBrand
from backend.features.specs.base import File, Spec
from backend.features.speech.request import check_size
from backend.features.visual.options import Choice, Typed
from backend.media.pictures import Fit


class Styled(Spec):
    """A saved brand, and what differs from it."""

    brand: str = ""
    font: File = None
    colour: str = ""
    """Of captions, such as #ffffff."""
    accent: str = ""
    """Behind titles, and of the word being spoken."""
    highlight: bool | None = None
    """Light up the word being spoken."""

    def styled(self, caller: Caller, **more: Any) -> Brand:
        brand = caller.brands.named(self.brand)
        given = more | {
            "font": caller.optional(self.font, "font"),
            "colour": self.colour,
            "accent": self.accent,
            "highlight": self.highlight,
        }
        changes: dict[str, Any] = {name: value for name, value in given.items() if value not in (None, "")}
        return replace(brand, look=replace(brand.look, **changes).checked())


class _Branded(Styled):
    logo: File = None
    background: str = ""
    """Of the end card."""
    voice: str = ""
    music: File = None

    def branded(self, caller: Caller) -> Brand:
        brand = self.styled(caller, logo=caller.optional(self.logo, "logo"), background=self.background)
        return replace(
            brand, voice=self.voice or brand.voice, music=caller.optional(self.music, "music") or brand.music
        )


class BrandSpec(_Branded):
    """Save a brand: a logo, colours, a font, a voice and music. It replaces any of that name."""

    job = "brand"
    example: ClassVar = {"name": "Acme", "accent": "#ff6600", "highlight": True}

    name: str

    def request(self, caller: Caller) -> SaveBrand:
        brand = replace(self.branded(caller), name=self.name).checked()
        return SaveBrand(replace(brand, voice=brand.voice and caller.voice(brand.voice).name))


class Shot(Typed):
    """A picture, footage or a prompt, with its own settings."""

    image: File = None
    prompt: str | None = None
    words: str | None = None
    text: str | None = None
    motion: Choice[Motion] | None = None
    fit: Choice[Fit] | None = None
    focus: tuple[float, float] | None = None
    take: int | None = None

    def changes(self, caller: Caller) -> dict[str, Any]:
        photo = {"photo": caller.named(self.image, "image")} if self.image else {}
        return self.model_dump(exclude={"image"}, exclude_none=True) | photo


class ClipSpec(_Branded):
    """Make a narrated, captioned clip from a script and pictures or footage."""

    model_config = ConfigDict(extra="allow")
    job = "clip"
    example: ClassVar = {
        "script": "Fresh coffee, every morning.",
        "shots": [{"prompt": "A cup of coffee"}],
        "title": "Acme",
    }
    settings = Format

    script: str = ""
    """A line for each shot, unless the shots have their own words."""
    shots: list[dict[str, Any]]
    adjust: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By a shot's number once the script is laid out, changes to its fields."""
    preview: int | None = None
    """Only draw the first frame of the shot with this number."""

    def request(self, caller: Caller) -> Any:
        format, brand = Format.read(self.model_extra or {}), self.branded(caller)
        check_size(len(self.script), caller.registry.settings)
        if not self.shots:
            raise Refused("There is nothing to show; give photos or footage, or a prompt for each shot.")
        if strays := [number for number in self.adjust if not (number.isdecimal() and len(number) < 9)]:
            raise Refused(f"There is no shot {strays[0][:20]!r}; give its number.")
        panels = [Panel(**Shot.read(shot, "A shot's").changes(caller)) for shot in self.shots]
        laid_out = (
            arrange(panels, self.script)
            if any(panel.words for panel in panels)
            else lay_out(self.script, panels)
        )
        changes = {
            int(number): Shot.read(shot, "A shot's").changes(caller) for number, shot in self.adjust.items()
        }
        voice = caller.voice(brand.voice) if brand.voice else None
        clip = clip_request(
            caller.registry,
            adjusted(laid_out, changes),
            voice,
            format,
            brand.music,
            caller.lexicon,
            brand.look,
        )
        return clip if self.preview is None else clip_preview(clip, self.preview)

    @classmethod
    def described(cls) -> dict[str, Any]:
        schema = super().described()
        schema["properties"]["shots"]["items"] = Shot.model_json_schema()
        return schema
