"""The Image tab: a picture from words, or an edit of one."""

from typing import Any, ClassVar, Self

from backend.errors import Refused
from backend.features.visual import loras, parameters
from backend.features.visual.edit import MAX_PICTURES, ImageEdit, Mask
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import Request, normalize
from backend.media import masks, pictures
from backend.media.masks import Stroke
from backend.models.roles.visual import Abilities
from backend.studio import Studio
from ui.page.form import Adopt, Fields, file_name
from ui.page.tab import Control, Press, Reply, action
from ui.page.templates import macros
from ui.page.video import VideoForm
from ui.page.visual import CHOICES, EXAMPLE_PROMPTS, VisualForm, VisualTab

_UNMASKED: Fields = {"strokes": [], "mask": ""}


class ImageForm(VisualForm, frozen=True):
    lora: str = ""
    lora_strength: str = ""
    pictures: tuple[str, ...] = ()  # the one to edit, and references
    edit: str = "whole"  # or "mask", "canvas" or "enlarge": which of the fields below applies
    mask: str = ""
    strokes: tuple[Stroke, ...] = ()
    canvas: str = "16:9"
    enlarge: str = "2"
    strength: str = ""

    @classmethod
    def fields_of(cls, request: Any, adopt: Adopt) -> Fields:
        fields = super().fields_of(request, adopt)
        if isinstance(request, ImageEdit) and request.picture:
            mask = request.mask
            fields |= {"pictures": [adopt(path) for path in (request.picture, *request.references)]}
            fields |= {"edit": "mask", "mask": adopt(mask.file) if mask.file else ""} if mask else {}
        return fields

    @classmethod
    def showing(cls, options: VisualOptions) -> Fields:
        edit = "canvas" if options.canvas else "enlarge" if options.enlarge else "whole"
        kept = {"edit": edit, "canvas": options.canvas or "16:9", "enlarge": str(options.enlarge or 2)}
        return super().showing(options) | kept

    @property
    def title(self) -> str:
        return self.prompt or ", ".join(map(file_name, self.pictures))

    def continues(self, earlier: Self) -> bool:
        """A chain of edits is one project."""
        return bool(self.pictures) or super().continues(earlier)

    def typed(self) -> Fields:
        """Less what is out of sight, which cannot then be at fault."""
        unused = {"canvas", "enlarge"} - {self.edit} if self.pictures else {"canvas", "enlarge", "strength"}
        unused |= {"ratio", "size", "resolution"} if self.pictures and self.edit != "whole" else set()
        unused |= set() if self.lora else {"lora_strength"}
        typed = super().typed() | {"canvas": self.canvas or "16:9"}
        return {name: value for name, value in typed.items() if name not in unused}


class ImageTab(VisualTab[ImageForm]):
    name: ClassVar = "image"
    label = "Image"
    purpose = "image"
    form_type = ImageForm

    @classmethod
    def html(cls, studio: Studio) -> str:
        return str(macros("image").form(CHOICES, EXAMPLE_PROMPTS["image"]))

    def normalized(self, options: VisualOptions) -> Request:
        form, file, mask = self.form, self.project.file, None
        if form.pictures and form.edit == "mask":
            mask = Mask(file(form.mask) if form.mask else None, form.strokes)
            if not mask:
                raise Refused("Nothing is marked yet; paint over the part to change.")
        return normalize(options, self.registry, list(map(file, form.pictures)), mask=mask)

    def abilities(self) -> Abilities:
        return self.registry.editor().family.outputs["image"] if self.form.pictures else super().abilities()

    def controls(self) -> dict[str, Control]:
        editing = self.abilities().editing if self.form.pictures else None
        prompt = "A lighthouse on a cliff, with waves breaking below"
        if editing:
            prompt = (
                "What to change: Make it winter"
                if editing.takes_instructions
                else "The picture as it should be"
            )
        return super().controls() | {
            "prompt": Control(placeholder=prompt),
            "strength": Control(bool(editing and not editing.takes_instructions)),
            "lora_strength": Control(bool(self.form.lora)),
        }

    def parts(self) -> dict[str, str]:
        html, lora = macros("image"), self.form.lora
        names = [
            *(loras.available(self.studio.settings) if self.abilities().takes_loras else ()),
            *filter(None, [lora]),
        ]
        return super().parts() | {
            "pictures": html.pictures(self.project),
            "mask": macros("fields").chosen("mask", self.form.mask),
            "lora": html.lora(dict(zip(names, names, strict=True)), lora),
        }

    @action
    def open_file(self, press: Press) -> Reply:
        """Whatever is dropped on the tab."""
        path = self.project.file(press.files[0] if press.files else "")
        is_for_editing = self.form.pictures or len(press.files) > 1 or not parameters.has_settings(path)
        if pictures.is_picture(path) and is_for_editing:
            return self.add_pictures(press)
        return self.opening(self.project.file(press.only_file))

    @action
    def add_pictures(self, press: Press) -> Reply:
        if len(files := [*self.form.pictures, *press.files]) > MAX_PICTURES:
            raise Refused(f"That makes {len(files)} pictures; an edit takes at most {MAX_PICTURES}.")
        for file in press.files:
            pictures.measure(self.project.file(file))
        return Reply(
            {"pictures": files} | ({"edit": "whole"} if len(files) > 1 else {}), unless_changed=("pictures",)
        )

    @action
    def use_mask(self, press: Press) -> Reply:
        for first in self.form.pictures[:1]:
            masks.read(self.project.file(press.only_file), pictures.measure(self.project.file(first)))
        return Reply({"mask": press.only_file})

    @action
    def edit_result(self, press: Press) -> Reply:
        picture = self.project.adopt(self.studio.file(press.job, press.name, self.project.owner))
        return Reply(
            {"pictures": [picture], "size": "", "ratio": "", "seed": "", "keeps_caption": False} | _UNMASKED
        )

    @action
    def animate(self, press: Press) -> Reply:
        path = self.studio.file(press.job, press.name, self.project.owner)
        return self.send("video", VideoForm, lambda adopt: {"source": adopt(path)})
