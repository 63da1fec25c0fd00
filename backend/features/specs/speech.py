"""Speech, books, dubs and voices."""

from typing import ClassVar

from pydantic import Field

from backend.errors import Refused
from backend.features.prompts.caller import Caller
from backend.features.saving import SaveVoice
from backend.features.specs.base import File, Spec
from backend.features.speech.design import VoiceDesign, voice_design
from backend.features.speech.dub import formats_for, video_to_dub
from backend.features.speech.dubbing import Dubbing
from backend.features.speech.embedding import read_embedding
from backend.features.speech.inspection import Inspection
from backend.features.speech.library import checked_name
from backend.features.speech.manuscript import read_manuscript
from backend.features.speech.request import (
    MAX_TAKES,
    Options,
    SpeechRequest,
    check_options,
    preset_for,
    speech_request,
)
from backend.features.speech.style import make_style
from backend.features.speech.voice import Sample, Voice, cloned_voice, make_sample
from backend.features.transcription import options as hearing
from backend.features.transcription.captioning import translator
from backend.features.transcription.recording import recording
from backend.features.transcription.request import transcription
from backend.files import read_text
from backend.media.audiobook import Tags
from backend.media.books import Book
from backend.media.captions.reader import read_captions
from backend.media.reading.lexicon import Lexicon
from backend.media.transcript import Transcript


class _Cloning(Spec):
    reference: File = None
    """A clip of the voice to clone. By sending one you confirm that its speaker consents."""
    transcript: str = ""
    """What is said in it."""
    embedding: File = None
    """192 numbers in place of a clip, with the same consent."""

    def sample(self, caller: Caller) -> Sample:
        numbers = read_embedding(caller.named(self.embedding, "embedding")) if self.embedding else ()
        clip = caller.optional(self.reference, "reference")
        return make_sample(caller.registry.settings, clip, self.transcript, numbers, consent=True)


class _Cast(Spec):
    voice: str | list[str] = ""
    """A saved voice or a Piper name, for text without a speaker; or a list with SPEAKER=VOICE too."""
    cast: dict[str, str] = Field(default_factory=dict)
    """Each speaker's voice."""
    lexicon: File = None
    """Rows of `written = said`, on top of your own list."""
    check: bool = True
    """Listen to each line, and retake a wrong one."""

    def voices(self, caller: Caller, clone: Voice | None = None) -> tuple[Voice | None, dict[str, Voice]]:
        """The voice for text without a name, and the named speakers'."""
        mains = [clone] if clone else []
        cast = {speaker: caller.voice(name) for speaker, name in self.cast.items()}
        for choice in filter(None, [self.voice] if isinstance(self.voice, str) else self.voice):
            speaker, is_cast, name = choice.partition("=")
            if is_cast and not caller.library.has(choice):
                cast[speaker.strip()] = caller.voice(name)
            else:
                mains.append(caller.voice(choice))
        if len(mains) > 1:
            raise Refused("Only one voice can go without a speaker; give the others as SPEAKER=VOICE.")
        return next(iter(mains), None), cast

    def pronunciations(self, caller: Caller) -> Lexicon:
        file = caller.optional(self.lexicon, "lexicon")
        given = Lexicon.parse(read_text(file, 1_000_000), file.name).entries if file else ()
        return caller.library.lexicon().plus(*given)


class SpeakSpec(_Cloning, _Cast):
    """Speak a text, a script with `Name: words` and [pause 1s], or a whole book."""

    job = "speak"
    example: ClassVar = {"text": "Hello there.", "format": "mp3"}

    text: str | None = None
    script: File = None
    """In the text's place: text, Markdown, EPUB, DOCX, SRT or VTT."""
    model: str = ""
    """The one that clones."""
    save_as: str | None = None
    """Keep the cloned voice under this name."""
    emotion: str = ""
    speed: str | float = ""
    pitch: str = ""
    dialect: str = ""
    style: str = ""
    """The delivery, in your own words."""
    podcast: bool = False
    plain: bool = False
    """Read `Name:` and every sign aloud."""
    takes: int = MAX_TAKES
    seed: int | None = None
    format: str = "wav"
    """wav, mp3, flac or opus; or for a book m4b, or zip for an MP3 of each chapter."""
    preset: str = ""
    """podcast or audiobook."""
    title: str = ""
    author: str = ""
    cover: File = None

    def request(self, caller: Caller) -> SpeechRequest:
        if (self.text is None) == (self.script is None):
            raise Refused("Give the words either as text or as a script file.")
        caller = caller.choosing("clone", caller.model("audio", self.model))
        book = read_manuscript(caller.named(self.script, "script")) if self.script else Book(self.text or "")
        style = make_style(
            self.style, emotion=self.emotion, speed=str(self.speed), pitch=self.pitch, dialect=self.dialect
        )
        preset = self.preset or preset_for(self.format)
        options = Options(
            style,
            self.check,
            self.takes,
            self.podcast,
            self.plain,
            self.format,
            self.plain,
            preset,
            seed=self.seed,
        )
        cover = caller.optional(self.cover, "cover") or (
            caller.keep(book.cover, "cover", "") if book.cover else None
        )
        sample = (
            self.sample(caller)
            if self.reference or self.embedding or self.transcript or self.save_as
            else None
        )
        main, cast = self.voices(caller, cloned_voice(caller.registry, sample) if sample else None)
        tags = Tags(self.title or book.title, self.author or book.author, cover)
        request = speech_request(
            caller.registry, book.text, main, cast, options, self.pronunciations(caller), tags=tags
        )
        if sample and self.save_as:
            caller.library.save(self.save_as, sample, caller.registry.settings)
        return request


class DubSpec(_Cast):
    """Speak a video's captions over it at their times, translated first if `to` is given."""

    job = "dub"
    example: ClassVar = {"video": "file-…", "captions": "file-…"}

    video: File
    captions: File = None
    """SRT or VTT. Without them the video is transcribed."""
    to: str = ""
    """A language."""
    clone: bool = False
    """Clone the speakers who have no voice. You confirm that they consent."""
    track: int | None = None
    format: str = ""
    """mp4, mov or mkv."""

    def request(self, caller: Caller) -> Dubbing:
        registry, language = caller.registry, hearing.language_code(self.to)
        video = video_to_dub(caller.named(self.video, "video"), registry.settings, self.track)
        options = Options(check=self.check, format=self.format or formats_for(video)[0], language=language)
        check_options(options, video)
        by_whisper = language == "en" and not self.captions and bool(registry.chat().obstacle)
        if translates := bool(language and not by_whisper):
            translator(registry)
        if self.clone:
            registry.clone().required()
        captions, heard = None, None
        if self.captions:
            captions = Transcript(
                "", video.seconds or 0, read_captions(caller.named(self.captions, "captions"))
            )
        else:
            heard = transcription(
                [video.path],
                hearing.Options(track=self.track, speakers="auto", translate=by_whisper),
                registry,
            )
        main, cast = self.voices(caller)
        return Dubbing(
            video,
            captions,
            heard,
            translates,
            main,
            tuple(cast.items()),
            self.clone,
            options,
            str(self.pronunciations(caller)),
        )


class DescribeSpec(Spec):
    """Make a clip of a voice from its description. With the result's text, it is a reference to clone."""

    job = "describe"
    example: ClassVar = {"description": "A warm, slow old man"}

    description: str
    language: str = ""
    seed: int | None = Field(None, ge=0, lt=2**63)

    def request(self, caller: Caller) -> VoiceDesign:
        return voice_design(
            caller.registry, self.description, hearing.language_code(self.language), self.seed
        )


class VoiceSpec(_Cloning):
    """Save a voice, from a clip, an embedding or a description. It replaces any of that name."""

    job = "voice"
    example: ClassVar = {"name": "Ada", "reference": "file-…"}

    name: str
    description: str = ""
    language: str = ""
    """Of a described voice."""

    def request(self, caller: Caller) -> SaveVoice:
        name = checked_name(self.name)
        if not self.description:
            return SaveVoice(name, self.sample(caller))
        if self.reference or self.embedding:
            raise Refused("A voice is described or cloned, not both; keep one.")
        return SaveVoice(
            name, None, voice_design(caller.registry, self.description, hearing.language_code(self.language))
        )


class InspectSpec(Spec):
    """Tell whether a recording holds the watermark of cloned speech."""

    job = "inspect"
    example: ClassVar = {"file": "file-…"}

    file: File

    def request(self, caller: Caller) -> Inspection:
        return Inspection(recording(caller.named(self.file, "file"), caller.registry.settings))
