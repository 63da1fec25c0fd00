"""The Voice cloning tab."""

import base64
from functools import cache, cached_property
from typing import Any

from backend.errors import QuartetError
from backend.features.speech.cast import NEW_CLONE, Choices, pick_of
from backend.features.speech.embedding import read_embedding
from backend.features.speech.request import (
    SpeechRequest,
    audition_request,
    check_size,
    retaken,
    speech_request,
)
from backend.features.speech.result import REPORT, SpokenLine, read_report, takes_so_far
from backend.features.speech.script import NARRATOR, Line, fold, parse_script, read_script, turns
from backend.features.speech.voice import (
    STOCK_VOICES,
    Sample,
    Voice,
    cloned_voice,
    make_sample,
    reference_request,
)
from backend.features.speech.voice_file import SUFFIX
from backend.jobs.changes import Change
from backend.jobs.job import Job
from backend.media.mix import FORMATS
from backend.media.transcript import join_lines
from backend.studio import Studio
from ui.assets import EXAMPLES
from ui.page.tab import Aside, Press, Reply, Tab, action
from ui.page.templates import macros, media_kind
from ui.page.transcription_form import TranscriptionForm
from ui.page.voice_form import VoiceForm
from ui.web.routes import result_url

_FORMATS = {name: "Opus" if name == "opus" else name.upper() for name in FORMATS}
_EXAMPLES: dict[str, dict[str, Any]] = {
    "Announcement": {"script": "announcement.txt"},
    "Two-voice podcast": {
        "script": "podcast.txt",
        "cast": {"anna": "en_US-ljspeech-medium", "ben": "en_US-john-medium"},
    },
    "Story": {"script": "story.txt"},
}


class VoiceTab(Tab[VoiceForm]):
    name = "voice"
    label = "Voice cloning"
    form_type = VoiceForm

    def __init__(self, studio: Studio, owner: str, project: str) -> None:
        super().__init__(studio, owner, project)
        self.library = studio.voices(owner)

    @classmethod
    def html(cls, studio: Studio) -> str:
        examples = {
            label: fields | {"script": read_script(EXAMPLES / fields["script"]).strip()}
            for label, fields in _EXAMPLES.items()
        }
        return str(macros("voice").form(studio.registry, examples, _FORMATS))

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.library, has_new_clone=True)

    def request(self) -> SpeechRequest:
        @cache
        def voice(pick: str) -> Voice:
            if pick == NEW_CLONE:
                return cloned_voice(self.registry, self._sample())
            return self.choices.voice(self.registry, pick)

        form, speakers = self.form, self._speakers()
        cast = {speaker: voice(pick) for speaker, pick in self.choices.cast(speakers, form.cast).items()}
        narrator = voice(form.voice) if NARRATOR in speakers else None
        return retaken(
            speech_request(self.registry, form.script, narrator, cast, form.options()), form.retakes
        )

    def parts(self) -> dict[str, str]:
        html, form = macros("voice"), self.form
        speakers: tuple[str, ...] = (NARRATOR,)
        lines = plan = ""
        try:
            if form.script.strip():
                speakers = self._speakers()
                lines = macros("lines").lines(
                    turns(form.script, plain=form.plain), self._spoken(), form.retakes
                )
                request = self.request()
                plan = html.facts(request, [*request.notes, *self.notices(request.models(self.registry))])
        except QuartetError as error:
            plan = macros("fields").obstacle(error)
        cast = [
            (speaker, fold(speaker), pick) for speaker, pick in self.choices.cast(speakers, form.cast).items()
        ]
        narrator = self.choices.current(form.voice) if NARRATOR in speakers else None
        return {
            "cast": html.cast(self.choices, narrator, cast),
            "plan": plan,
            "lines": lines,
            "clip": macros("voices").clip(self.project),
            "embedding": macros("fields").chosen("embedding", form.embedding),
            "voices": macros("voices").saved(self.library.records(), STOCK_VOICES),
        }

    def reuses_turns(self) -> bool:
        return True

    def is_whole(self, job: Job) -> bool:
        return bool(job.result and job.result.named("report") and job.request)

    def result(self) -> str:
        html, job, version = macros("lines"), self.project.job, self.version
        preview = html.preview(job, self._playlist(job)) if job and job.result and job is not version else ""
        return str(preview) + (str(html.recording(version, self._report, _FORMATS)) if version else "")

    @action
    def open_file(self, press: Press) -> Reply:
        """Whatever is dropped on the tab."""
        if press.only_file.lower().endswith(SUFFIX):
            return self.import_voice(press)
        return (
            self.use_clip(press)
            if media_kind(press.only_file) in ("audio", "video")
            else self.open_script(press)
        )

    @action
    def open_script(self, press: Press) -> Reply:
        return Reply({"script": read_script(self.project.file(press.only_file))})

    @action
    def use_clip(self, press: Press) -> Reply:
        """Another clip may be another person, and says other words."""
        reference_request(self.registry, self.project.file(press.only_file))
        typed = "" if self.form.transcript == self.form.heard else self.form.transcript
        changes = {"clip": press.only_file, "findings": "", "transcript": typed, "consent": False}
        return Reply(changes | {"voice": NEW_CLONE}, then="listen")

    @action
    def listen(self, press: Press) -> Aside:
        def heard(job: Job) -> Reply:
            text, notes = (job.result.text, job.result.notes) if job.result else ("", ())
            changes = {"heard": text, "findings": " ".join(notes), "transcript": self.form.transcript or text}
            return Reply(changes, unless_changed=("clip", "transcript"))

        return Aside(reference_request(self.registry, self.project.file(self.form.clip)), heard)

    @action
    def use_embedding(self, press: Press) -> Reply:
        read_embedding(self.project.file(press.only_file))
        return Reply({"embedding": press.only_file, "voice": NEW_CLONE})

    @action
    def save_voice(self, press: Press) -> Reply:
        form, sample = self.form, self._sample()
        if self.library.has(form.voice_name) and not press.sure:
            old = self.library.record(form.voice_name)
            if old.version != sample.version:
                return Reply(question=f"A voice called “{old.name}” is already saved. Replace it?")
        record = self.library.save(form.voice_name, sample, self.studio.settings)
        pick = pick_of(record.name, record)
        cast = {name: pick if picked == NEW_CLONE else picked for name, picked in form.cast.items()}
        return self._voices_changed(Reply({"voice": pick, "cast": cast}, note=f"Saved “{record.name}”."))

    @action
    def import_voice(self, press: Press) -> Reply:
        path = self.project.file(press.only_file)
        record = self.library.add_exported(path, self.studio.settings, consent=self.form.import_consent)
        return self._voices_changed(Reply({"voice": pick_of(record.name, record)}))

    @action
    def rename_voice(self, press: Press) -> Reply:
        self.library.rename(press.name, press.to)
        return self._voices_changed(Reply())

    @action
    def delete_voice(self, press: Press) -> Reply:
        if not press.sure:
            return Reply(question=f"Delete the voice “{press.name}”?")
        self.library.delete(press.name)
        return self._voices_changed(Reply())

    @action
    def audition(self, press: Press) -> Aside:
        def spoken(job: Job) -> Reply:
            wav = self.studio.file(job.id, "speech.wav", job.owner).read_bytes()
            return Reply(sound=f"data:audio/wav;base64,{base64.b64encode(wav).decode()}")

        return Aside(audition_request(self.registry, self.library.voice(self.registry, press.name)), spoken)

    @action
    def transcribe(self, press: Press) -> Reply:
        path = self.studio.file(press.job, press.name, self.project.owner)
        return self.send("transcription", TranscriptionForm, lambda adopt: {"files": [adopt(path)]})

    def _voices_changed(self, reply: Reply) -> Reply:
        self.studio.changes.tell(self.project.owner, Change("voices"))
        return reply

    def _speakers(self) -> tuple[str, ...]:
        check_size(len(self.form.script), self.studio.settings)
        return parse_script(self.form.script, plain=self.form.plain).speakers

    def _sample(self) -> Sample:
        form, file = self.form, self.project.file
        embedding = read_embedding(file(form.embedding)) if form.embedding else ()
        clip = file(form.clip) if form.clip else None
        return make_sample(self.studio.settings, clip, form.transcript, embedding, consent=form.consent)

    @cached_property
    def _report(self) -> list[SpokenLine]:
        return (
            read_report(self.studio.file(self.version.id, REPORT, self.version.owner)) if self.version else []
        )

    def _spoken(self) -> dict[tuple[str, str, int], SpokenLine]:
        """The recording's lines, by what makes a line of the script the same one."""
        lines: tuple[Line, ...] = self.version.request.lines if self.version else ()
        return {
            (line.speaker, line.key, line.retakes): said
            for line, said in zip(lines, self._report, strict=True)
        }

    def _playlist(self, job: Job) -> list[dict[str, Any]]:
        if not (job.result and job.request):
            return []
        takes = takes_so_far(job.request, job.result, lambda name: self.studio.file(job.id, name, job.owner))
        return [
            {
                "url": result_url(job, name),
                "pause": passage[0].pause,
                "speaker": passage[0].speaker,
                "text": join_lines(line.text for line in passage),
            }
            for passage, name in takes
        ]
