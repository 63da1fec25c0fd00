"""The Transcription tab. Its editor runs in the browser: see assets/js/transcript-editor.js."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from backend.errors import QuartetError, Refused
from backend.features.caller import Caller
from backend.features.dub.lines import lines_in
from backend.features.dub.source import video_to_dub
from backend.features.episode.cut import Cut
from backend.features.episode.edited import CaptionedCut, kept_text, read_cut
from backend.features.episode.excerpt import Excerpt
from backend.features.field_info import FieldInfo
from backend.features.transcription.captioning import (
    Captioning,
    Captions,
    exporting,
    is_captions,
    translating,
)
from backend.features.transcription.diarization import MOST_SPEAKERS
from backend.features.transcription.preview import CaptionPreview
from backend.features.transcription.question import SUGGESTIONS, Question, can_ask
from backend.features.transcription.recording import reopened
from backend.features.transcription.request import Transcription
from backend.features.transcription.specs import TranscribeSpec
from backend.jobs.job import Job
from backend.media.captions import editing
from backend.media.captions.shaping import STYLES, style_for
from backend.media.captions.transcript import Transcript
from backend.media.captions.writers import txt
from backend.media.image import pictures
from backend.media.probe import Track
from backend.media.text.languages import LANGUAGES
from backend.studio import Studio
from ui.assets import EXAMPLES
from ui.page.dub_form import clips_of, table_of
from ui.page.tab import ActionArgs, Control, HelperJob, Reply, action
from ui.page.templates import macros
from ui.page.transcription_details import DetailActions
from ui.page.transcription_edit import EditedTranscripts
from ui.page.transcription_episode import EpisodeActions
from ui.page.transcription_excerpts import Excerpts
from ui.page.transcription_exports import Exports, cut_of
from ui.page.transcription_fillers import FillerActions
from ui.page.transcription_form import TRANSCRIBE, TranscriptionForm
from ui.page.transcription_quality import QualityActions, probed
from ui.page.voice_form import VoiceForm

# The recording is Piper's en_US-ljspeech-medium, a voice made from public-domain speech.
_EXAMPLES = {"A short story": "keeper.mp3", "A caption file": "lighthouse.srt"}
_SPEAKERS = {"auto": "Tell the speakers apart"} | {
    str(n): f"{n} speakers" for n in range(2, MOST_SPEAKERS + 1)
}
_LIVE_CHARACTERS = 20_000  # only the newest text is sent while a long recording runs


class TranscriptionTab(QualityActions, FillerActions, DetailActions, EpisodeActions):
    name = "transcription"
    label = "Transcription"
    purpose = "transcription"
    form_type = TranscriptionForm

    @classmethod
    def template(cls, studio: Studio, fields: Mapping[str, FieldInfo]) -> str:
        styles = {name: style.label for name, style in STYLES.items()}
        suggestions = SUGGESTIONS if can_ask(studio.registry) else ()
        return str(macros("transcription").form(fields, LANGUAGES, styles, _SPEAKERS, suggestions, _EXAMPLES))

    @property
    def edit(self) -> EditedTranscripts:
        return EditedTranscripts(self.project, self.form)

    @cached_property
    def exports(self) -> Exports:
        return Exports(self.edit)

    @cached_property
    def caller(self) -> Caller:
        """A model that was picked by name never gives way to another, as the default does."""
        return replace(super().caller, registry=self.studio.registry, model=lambda _modality, name: name)

    def spec(self) -> TranscribeSpec:
        return TranscribeSpec.read(TRANSCRIBE.typed(dict(self.form), self.project.file) | {"playable": True})

    def parts(self) -> dict[str, str]:
        html, files = macros("transcription"), self.form.files
        tracks: tuple[Track, ...] = ()
        opens = self.opens_captions
        with suppress(QuartetError):  # said when the person asks for a transcript
            tracks = next((probed(path).tracks for path in self._paths() if not is_captions(path)), ())
        who_spoke = [self.registry.speakers(), self.registry.segmentation()] if self.form.speakers else []
        models = [self.transcriber, *who_spoke]
        own = {
            "files": html.files(files, tracks, self.form.track),
            "quality": self.quality_part(),
            "start": html.start(opens, [] if opens else self.notices(models)),
            "details": self.details_part(),
            **Excerpts(self.edit).parts(),
            "brand": macros("fields").brands(
                "brand", self.studio.brands(self.project.owner).names(), self.form.brand
            ),
        }
        return self.exports.parts() | self.episode_parts() | own

    def controls(self) -> dict[str, Control]:
        return self.episode_controls() | {
            "timing": Control(not self.transcriber.family.times_words),
            "rehear": Control(bool(self.best)),
            "burning": Control(bool(self.form.recording and self.form.recording.is_video)),
            "write_notes": Control(not self.registry.chat().obstacle),
            "uncut": Control(self.edit.cuts_anything),
        }

    def data(self, name: str, query: Mapping[str, str]) -> bytes:
        """The page names the files of the words, since its draft may be ahead of the saved one."""
        if name == "passages":
            return json.dumps(Excerpts(self.edit).passages()).encode()
        if name == "words":
            form = self.form.changed(
                {field: query.get(field, "") for field in ("documents", "shaped", "shown")}
            )
            return editing.to_json(EditedTranscripts(self.project, form).unedited(form.shown))
        return json.dumps(self.exports.cuts()).encode() if name == "cuts" else super().data(name, query)

    def is_whole(self, job: Job) -> bool:
        return bool(job.result and job.result.files)

    def result(self) -> str:
        job = self.project.job
        if job and job.result and job.kind == Transcription.kind and not job.state.is_final:
            return str(macros("transcription").live(job.result.text[-_LIVE_CHARACTERS:]))
        is_in_editor = job and isinstance(
            job.request, Transcription | Captioning | Cut | CaptionedCut | Excerpt
        )
        return super().result() if job and not is_in_editor else ""

    @action
    def open_file(self, args: ActionArgs) -> Reply:
        """Transcribed files give way to new ones, unless the two are captions and their video."""
        old, new = self.form.files, tuple(args.files)
        is_pair = len(old + new) == 2 and sum(is_captions(Path(file)) for file in old + new) == 1
        job = self.project.job
        was_made = job and (self.form.heard_files or self.project.made_from(job).files) == old
        is_pair = is_pair and not (
            was_made and is_captions(Path(new[0])) and Path(new[0]).stem != Path(old[0]).stem
        )
        return Reply({"files": new if was_made and not is_pair else old + new, "track": ""})

    @action
    def example(self, args: ActionArgs) -> Reply:
        name = _EXAMPLES.get(args.name, "keeper.mp3")
        return Reply({"files": [self.project.adopt(EXAMPLES / name)], "track": ""})

    @action
    def make(self, args: ActionArgs) -> Reply:
        job = self.project.job
        is_new = bool(
            job and (job.kind == Question.kind or not self.form.continues(self.project.made_from(job)))
        )
        return self.before_large_download(args) or self.queue(self.spec(), is_new)

    @action
    def ask(self, args: ActionArgs) -> Reply:
        spec = self.spec().model_copy(update={"question": self.form.question})
        return self.queue(spec, is_new=bool(self.project.job and self.project.job.kind != Question.kind))

    @action
    def remake(self, args: ActionArgs) -> Reply:
        """`args.name` is the download that is wanted."""
        exports = self.exports
        return self.opened() if exports.is_on_its_way(args.name) else self.queue(exports.request(args.name))

    @action
    def excerpt(self, args: ActionArgs) -> Reply:
        """`args.name` and `args.to` are the ids of the selection's first and last words."""
        excerpts = Excerpts(self.edit)
        request = excerpts.request(args.name, args.to, self.caller)
        return self.opened() if excerpts.is_on_its_way(request) else self.queue(request)

    @action
    def use_excerpt_cover(self, args: ActionArgs) -> Reply:
        pictures.measure(self.project.file(args.only_file))
        return Reply({"excerpt_cover": args.only_file})

    @action
    def shape(self, args: ActionArgs) -> Reply:
        return Reply(self.edit.reshaped(), unless_changed=("edits", "style"))

    @action
    def translate(self, args: ActionArgs) -> Reply:
        """Starts a new project, so that the original stays."""
        form, cut = self.form, self._made_cut()
        captions = exporting([cut], form.style, form.gaps) if cut else self.edit.captioning()
        request = translating(captions, form.into, self.registry)
        if question := self.before_download(request.translator, args):
            return question
        # The translation is named after what was heard, and not after a file that has been added since.
        self.project.form = form.changed({"files": form.heard_files or form.files})
        return self.queue(request, is_new=True)

    @action
    def dub(self, args: ActionArgs) -> Reply:
        captions = self._made_cut() or self.edit.captioning().drafts[self.form.shown]
        if not (video := captions.recording):
            raise Refused("There is no video to dub; open the captions together with theirs.")
        video_to_dub(video.path, self.studio.settings)
        lines = lines_in(captions.transcript.segments)
        return self.send(
            "voice",
            VoiceForm,
            lambda adopt: {
                "video": adopt(video.path),
                "track": video.track + 1,
                "dub_lines": table_of(lines),
                "clips": clips_of(video, lines, self.studio, adopt),
            },
        )

    @action
    def preview(self, args: ActionArgs) -> HelperJob:
        draft = self.edit.captioning("burned").drafts[self.form.shown]
        assert draft.recording  # or it would have been refused
        style = style_for(draft.transcript.language, self.form.style)
        cue = next(iter(self.spoken(self.form.shown).segments), draft.transcript.segments[0])
        return self.previewing(CaptionPreview(draft.recording, cue, style, self.exports.look()))

    @action
    def speak(self, args: ActionArgs) -> Reply:
        text = "\n".join(txt(self.spoken(number)) for number in range(len(self.form.recordings))).strip()
        return self.send("voice", VoiceForm, lambda _: {"script": text})

    def spoken(self, number: int) -> Transcript:
        """Gives a recording's text without what is cut, unless the uncut recording is wanted."""
        edit = self.edit.showing(number)
        return kept_text(edit.cut()[0]) if Exports(edit).follows_a_cut else edit.transcript(number)

    def _made_cut(self) -> Captions | None:
        """Gives the cut recording with its captions, if the exports follow one."""
        if not (media := self.exports.cut_media):
            return None
        if media not in self.exports.made or not (cut := cut_of(self.exports.made[media][0])):
            raise Refused("The cut of this edit has not been made yet; press it again.")
        path = self.exports.file(media)
        return Captions(cut.stem, read_cut(path.parent, cut), reopened(path, self.studio.settings, None))

    def _paths(self) -> list[Path]:
        return [self.project.file(file) for file in self.form.files]
