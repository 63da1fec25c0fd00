"""The Video tab. Pan and zoom and narrated clips work on any machine."""

from typing import Any, ClassVar, Self, get_args

from backend.errors import Refused
from backend.features.clip.request import NarratedClip
from backend.features.clip.staging import clip_preview
from backend.features.visual.generation import Generation
from backend.features.visual.options import VisualOptions
from backend.features.visual.pan_zoom import PanZoom
from backend.features.visual.request import Request, normalize
from backend.jobs.job import Job
from backend.media import pictures
from backend.media.pan_zoom import Move
from backend.studio import Studio
from ui.page import brand
from ui.page.clip import CLIP_CHOICES, Clip, ClipForm
from ui.page.form import Adopt, Fields, file_name, mostly_same_words
from ui.page.tab import Aside, Control, Press, Reply, action
from ui.page.templates import macros
from ui.page.visual import CHOICES, EXAMPLE_PROMPTS, VisualForm, VisualTab

GENERATE, PAN_ZOOM, CLIP = "generate", "pan-zoom", "clip"  # also classes in assets/visual.css


class VideoForm(VisualForm, ClipForm, frozen=True):
    method: str = GENERATE
    source: str = ""  # a picture to start from, or a clip
    extends: bool = False  # it is a clip
    fit: str = "crop"
    pan_zoom: str = "zoom in"
    camera: str = ""
    seconds: str = ""
    num_frames: str = ""
    fps: str = ""

    @classmethod
    def blank(cls, studio: Studio) -> Self:
        return cls(method=PAN_ZOOM if studio.registry.video().obstacle else GENERATE)

    @classmethod
    def fields_of(cls, request: Any, adopt: Adopt) -> Fields:
        if isinstance(request, NarratedClip):
            return cls.of_clip(request, adopt) | {"method": CLIP}
        extends = request.extends if isinstance(request, Generation) else None
        source = extends or (request.picture if isinstance(request, Request) else None)
        start = {"source": adopt(source), "extends": bool(extends)} if source else {}
        return super().fields_of(request, adopt) | start

    @classmethod
    def showing(cls, options: VisualOptions) -> Fields:
        method = {
            "method": PAN_ZOOM if options.pan_zoom else GENERATE,
            "pan_zoom": options.pan_zoom or "zoom in",
        }
        return super().showing(options) | method

    @property
    def title(self) -> str:
        by_method = {
            GENERATE: self.prompt,
            PAN_ZOOM: file_name(self.source),
            CLIP: self.clip_title or self.narration,
        }
        return by_method.get(self.method) or next(filter(None, by_method.values()), "")

    def typed(self) -> Fields:
        if self.method == PAN_ZOOM:  # the model's controls are out of sight, so they cannot be at fault
            return self.model_dump(
                include={"pan_zoom", "fit", "ratio", "resolution", "size", "seconds", "num_frames", "fps"}
            )
        return super().typed() | {"pan_zoom": None}

    def essence(self) -> object:
        return (
            self.model_dump(include=ClipForm.model_fields.keys() - {"brand_name"})
            if self.method == CLIP
            else None
        )

    def continues(self, earlier: Self) -> bool:
        has_same_photo = self.method == CLIP and bool(set(self.photos) & set(earlier.photos))
        is_alike = self.extends or has_same_photo or mostly_same_words(self.title, earlier.title)
        return self.method == earlier.method and is_alike


class VideoTab(VisualTab[VideoForm]):
    name: ClassVar = "video"
    label = "Video"
    purpose = "video"
    form_type = VideoForm

    @classmethod
    def html(cls, studio: Studio) -> str:
        choices = CHOICES | CLIP_CHOICES | {"pan_zoom": get_args(Move)}
        return str(macros("video").form(studio.registry, choices, EXAMPLE_PROMPTS["video"]))

    @property
    def clip(self) -> Clip:
        return Clip(self, self.form)

    def reuses_turns(self) -> bool:
        return self.form.method == CLIP

    def request(self) -> Any:
        return self.clip.request() if self.form.method == CLIP else super().request()

    def normalized(self, options: VisualOptions) -> Request:
        source = self.project.file(self.form.source) if self.form.source else None
        if self.form.extends:
            return normalize(options, self.registry, extends=source)
        return normalize(options, self.registry, [source] if source else [])

    def parts(self) -> dict[str, str]:
        if self.form.method == CLIP:
            return self.clip.parts()
        request = self.planned if isinstance(self.planned, Generation | PanZoom) else None
        return super().parts() | {"source": macros("video").source(self.project, request)}

    def controls(self) -> dict[str, Control]:
        return super().controls() | ({"resolution": Control()} if self.form.method == PAN_ZOOM else {})

    def suggested(self) -> Fields:
        return self.clip.suggested() if self.form.method == CLIP else super().suggested()

    def result(self) -> str:
        job = self.project.job
        # A clip's copy without captions is there a little early, but a player would start over when replaced.
        if job and job.kind == NarratedClip.kind:
            return self.clip.result(self.version)
        return super().result()

    def is_whole(self, job: Job) -> bool:
        return bool(job.result and job.result.files)

    @action
    def open_file(self, press: Press) -> Reply:
        """Whatever is dropped on the tab."""
        if self.form.method == CLIP:
            return self.clip.add(press.files)
        path = self.project.file(press.only_file)
        return self.start_from(press) if pictures.is_picture(path) else self.opening(path)

    @action
    def start_from(self, press: Press) -> Reply:
        pictures.measure(self.project.file(press.only_file))
        return Reply({"source": press.only_file, "extends": False})

    @action
    def extend(self, press: Press) -> Reply:
        if obstacle := self.registry.video().obstacle:
            raise Refused(obstacle)
        path = self.studio.file(press.job, press.name, self.project.owner)
        return Reply({"source": self.project.adopt(path), "extends": True, "method": GENERATE})

    @action
    def add_photos(self, press: Press) -> Reply:
        return self.clip.with_photos(press.files, press.name)

    @action
    def add_music(self, press: Press) -> Reply:
        return self.clip.with_music(press.only_file)

    @action
    def preview(self, press: Press) -> Aside:
        return self.previewing(
            clip_preview(self.clip.request(), int(press.name) if press.name.isdecimal() else 1)
        )

    use_logo, use_font = brand.use_logo, brand.use_font
    save_brand, use_brand, delete_brand = brand.save_brand, brand.use_brand, brand.delete_brand
