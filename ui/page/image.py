"""The Image tab."""

from typing import ClassVar

from backend.errors import Refused
from backend.features.visual import parameters
from backend.media import pictures
from backend.studio import Studio
from ui.page.tab import Press, Reply, action
from ui.page.templates import macros
from ui.page.video import VideoForm
from ui.page.visual import CHOICES, EXAMPLE_PROMPTS, VisualForm, VisualTab


class ImageTab(VisualTab[VisualForm]):
    name: ClassVar = "image"
    label = "Image"
    form_type = VisualForm

    @classmethod
    def html(cls, studio: Studio) -> str:
        return str(macros("image").form(studio.registry, CHOICES, EXAMPLE_PROMPTS["image"]))

    @action
    def open_file(self, press: Press) -> Reply:
        path = self.project.file(press.only_file)
        if pictures.is_picture(path) and not parameters.has_settings(path):
            raise Refused(
                f"{path.name} holds no Quartet settings; to make a video of it, drop it on the Video tab."
            )
        return self.opening(parameters.options_in(path))

    @action
    def animate(self, press: Press) -> Reply:
        path = self.studio.file(press.job, press.name, self.project.owner)
        return self.send("video", VideoForm, lambda adopt: {"source": adopt(path)})
