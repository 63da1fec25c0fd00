"""Transcripts, captions and cuts."""

from typing import Any, ClassVar

from backend.errors import Refused
from backend.features.prompts.caller import Caller
from backend.features.specs.base import File, Spec
from backend.features.specs.clip import Styled
from backend.features.transcription.captioning import from_files, translating
from backend.features.transcription.cut import check_cut
from backend.features.transcription.edited_text import read_edited
from backend.features.transcription.options import OnVideo, Options
from backend.features.transcription.question import question
from backend.features.transcription.request import Transcription, transcription
from backend.features.transcription.text_cut import TextCut


class _Hearing(Spec):
    language: str = ""
    """A code or a name. Without one it is detected."""
    model: str = ""
    names: str = ""
    """Names and jargon, as they should be spelled."""
    track: int | None = None
    speakers: str | int = ""
    """auto, or how many."""

    def options(self, caller: Caller, **more: Any) -> Options:
        model = caller.model("text", self.model) or None
        return Options(
            model=model,
            language=self.language,
            names=self.names,
            track=self.track,
            speakers=str(self.speakers),
            **more,
        )


class TranscribeSpec(_Hearing, Styled):
    """Transcribe as TXT, SRT, VTT and JSON; or convert or translate captions, or put them on a video."""

    job = "transcribe"
    example: ClassVar = {"files": ["file-…"], "speakers": "auto"}

    files: list[File]
    """Recordings; or one SRT or VTT, alone or with its video."""
    translate: bool = False
    """Into English, by Whisper."""
    to: str = ""
    """A language to translate an SRT or VTT into."""
    word_times: bool = True
    style: str = ""
    """standard, social or cjk."""
    on_video: OnVideo = ""
    question: str | None = None
    """Answer this instead (Voxtral)."""

    def request(self, caller: Caller) -> Any:
        files, look = [caller.named(each, "files") for each in self.files], self.styled(caller).look
        if self.on_video != "burned" and self.model_fields_set & Styled.model_fields.keys():
            raise Refused(
                "A brand, a font and colours are for burned-in captions; ask for those, or leave them out."
            )
        options = self.options(
            caller,
            translate=self.translate,
            word_times=self.word_times,
            style=self.style,
            on_video=self.on_video,
            look=look,
        )
        if self.question is not None:
            return question(files, self.question, options, caller.registry)
        request = from_files(files, options, caller.registry)
        if not self.to:
            return request
        if isinstance(request, Transcription):
            raise Refused(
                "--to translates an SRT or VTT file; transcribe first, or give --translate for English."
            )
        return translating(request, self.to, caller.registry)


class CutSpec(_Hearing):
    """Cut a recording to its edited transcript, shorten its pauses, or remove its ums."""

    job = "cut"
    example: ClassVar = {"recording": "file-…", "pauses": 0.5, "fillers": True}

    recording: File
    edited: File = None
    """Its transcript as TXT, SRT or VTT, with words removed."""
    pauses: float | None = None
    """Shorten longer silences to so many seconds."""
    fillers: bool = False
    format: str | None = None
    """Such as mp4 or wav; otio for the cut list alone. By default, the recording's own kind."""
    link: str = ""
    """How the cut list names the recording."""

    def request(self, caller: Caller) -> TextCut:
        if not (self.edited or self.fillers or self.pauses is not None):
            raise Refused("There is nothing to cut; give the edited transcript, --pauses or --fillers.")
        hearing = transcription(
            [caller.named(self.recording, "recording")], self.options(caller), caller.registry
        )
        if edited := caller.optional(self.edited, "edited"):
            read_edited(edited)
        suffix = None if self.format is None else "" if self.format == "otio" else f".{self.format}"
        check_cut(hearing.recordings[0], self.pauses, suffix or "")
        return TextCut(hearing, edited, self.pauses, self.fillers, suffix, self.link)
