"""A request for the transcripts of one or more recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.catalog import voxtral, whisper
from backend.catalog.languages import LANGUAGES
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.errors import Refused
from backend.requests.transcription.options import (
    OnVideo,
    Options,
    Sampling,
    check_picture,
    language_code,
    style_name,
)
from backend.requests.transcription.recording import Recording, recording

MOST_FILES = 200


@dataclass(frozen=True)
class Transcription:
    recordings: tuple[Recording, ...]
    skipped: tuple[str, ...]  # why each other file was left out
    model: Model
    whisper: Model  # takes over from Voxtral when the language turns out to be none of its own
    listener: Model
    language: str
    names: str
    translate: bool
    word_times: bool
    style: str
    on_video: OnVideo
    playable: bool
    sampling: Sampling = ()

    @property
    def title(self) -> str:
        return ", ".join(recording.path.name for recording in self.recordings)

    def model_for(self, language: str) -> Model:
        is_foreign = self.model.family == voxtral.FAMILY and language not in voxtral.LANGUAGES
        return self.whisper if is_foreign else self.model


def transcription(paths: Sequence[Path], options: Options, lineup: Lineup) -> Transcription:
    language, names = language_code(options.language), _names(options.names)
    model = _model(options, language, lineup)
    recordings, skipped = _recordings(paths, options, lineup)
    return Transcription(
        recordings,
        skipped,
        model,
        whisper=lineup.whisper(),
        listener=lineup.listener(),
        language=language,
        names=names,
        translate=options.translate,
        word_times=options.word_times,
        style=style_name(options.style),
        on_video=options.on_video,
        playable=options.playable,
        sampling=options.sampling,
    )


def _recordings(
    paths: Sequence[Path], options: Options, lineup: Lineup
) -> tuple[tuple[Recording, ...], tuple[str, ...]]:
    """One bad file does not hold up the rest."""
    if not paths:
        raise Refused("There is nothing to transcribe; add a sound or video file, or record one.")
    if len(paths) > MOST_FILES:
        raise Refused(f"{len(paths)} files are over the limit of {MOST_FILES}; send them in smaller batches.")
    good, skipped = [], []
    for path in paths:
        try:
            found = recording(path, lineup.settings, options.track)
            check_picture(found, options.on_video)
            good.append(found)
        except Refused as refusal:
            skipped.append(str(refusal))
    if not good:
        raise Refused(" ".join(skipped))
    return tuple(good), tuple(skipped)


def _names(given: str) -> str:
    """A list of one name a line reads to Whisper as a list with commas does."""
    lines = given.encode(errors="ignore").decode().splitlines()
    names = ", ".join(filter(None, (" ".join(line.split()).rstrip(",") for line in lines)))
    if len(names.encode()) > whisper.HINT_BYTES:
        raise Refused(
            f"The names and jargon are over Whisper's limit of {whisper.HINT_BYTES} bytes (about 60 words); "
            "keep those that it gets wrong."
        )
    return names


def _model(options: Options, language: str, lineup: Lineup) -> Model:
    model = lineup.transcriber(options.model)
    if model.family == voxtral.FAMILY and (lack := _beyond_voxtral(options, language)):
        if options.model:
            raise Refused(f"Voxtral {lack}; choose a Whisper model, or leave the model out.")
        model = lineup.whisper()
    if options.translate and not whisper.translates(model.name):
        raise Refused(f"{model} was not trained to translate; use a model such as {whisper.GPU_DEFAULT}.")
    return model


def _beyond_voxtral(options: Options, language: str) -> str | None:
    if language and language not in voxtral.LANGUAGES:
        return f"does not know {LANGUAGES[language]}"
    if options.names.strip():
        return "ignores names and jargon"
    return "does not translate a transcript" if options.translate else None
