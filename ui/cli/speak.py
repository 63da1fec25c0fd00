"""The `speak` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from backend.errors import Refused
from backend.features.speech.embedding import read_embedding
from backend.features.speech.library import Library
from backend.features.speech.request import MAX_TAKES, Options, speech_request
from backend.features.speech.result import REPORT
from backend.features.speech.script import read_script
from backend.features.speech.style import make_style
from backend.features.speech.voice import DEFAULT_VOICE, Voice, cloned_voice, make_sample
from backend.models.registry import Registry
from backend.studio import LOCAL, Studio
from ui.cli.jobs import check_output, conclude, open_studio, save, watch

VOICE_HELP = f"A saved voice, a Piper name such as {DEFAULT_VOICE}, or SPEAKER=VOICE. Can be repeated."
CONSENT = "By giving it you confirm that its speaker consents to being cloned."


def speak(
    output: Annotated[Path, Option("-o", "--output", help="A .wav, .mp3, .flac or .opus file.")],
    text: Annotated[str | None, Argument(help="What to say.")] = None,
    script: Annotated[
        Path | None, Option(help="A text file: prose, or `Name: words` with [pause 1s].")
    ] = None,
    voice: Annotated[list[str] | None, Option(help=VOICE_HELP)] = None,
    reference: Annotated[Path | None, Option(help=f"A clip of the voice to clone. {CONSENT}")] = None,
    transcript: Annotated[str, Option(help="What is said in the reference.")] = "",
    embedding: Annotated[Path | None, Option(help=f"192 numbers, in place of a clip. {CONSENT}")] = None,
    save_as: Annotated[str | None, Option(help="Keeps the cloned voice under this name.")] = None,
    emotion: Annotated[str, Option(help="happy, angry or sad.")] = "",
    speed: Annotated[str, Option(help="slow, medium, fast, or a factor such as 1.1.")] = "",
    pitch: Annotated[str, Option(help="low, medium or high.")] = "",
    dialect: Annotated[str, Option(help="cantonese.")] = "",
    style: Annotated[str, Option(help="The delivery, in your own words.")] = "",
    podcast: Annotated[bool, Option("--podcast", help="Ming speaks the turns together.")] = False,
    plain: Annotated[bool, Option("--plain", help="Reads `Name:` aloud.")] = False,
    check: Annotated[bool, Option(help="Listens to each line, and retakes a wrong one.")] = True,
    takes: Annotated[int, Option(help="The most takes of one line.")] = MAX_TAKES,
    captions: Annotated[Path | None, Option(help="Also writes a .srt, .vtt or .json file.")] = None,
) -> None:
    """Speak a text or a script, in stock, saved or cloned voices."""
    if (text is None) == (script is None):
        raise Refused("Give the words either as TEXT or as --script FILE.")
    words = read_script(script) if script else text or ""
    style_chosen = make_style(style, emotion=emotion, speed=speed, pitch=pitch, dialect=dialect)
    options = Options(style_chosen, check, takes, podcast, plain, output.suffix[1:].lower() or "wav")
    wanted = _wanted_files(output, options.format, captions)
    with open_studio() as studio:
        library = studio.voices(LOCAL)
        clone = None
        if reference or embedding or transcript or save_as:
            numbers = read_embedding(embedding) if embedding else ()
            sample = make_sample(studio.settings, reference, transcript, numbers, consent=True)
            clone = cloned_voice(studio.registry, sample)
        main, cast = _voices(voice or [], clone, library, studio.registry)
        request = speech_request(studio.registry, words, main, cast, options)
        if save_as:
            library.save(save_as, sample, studio.settings)
        _deliver(studio, request, wanted)


def _wanted_files(output: Path, format: str, captions: Path | None) -> dict[str, Path]:
    wanted = {f"speech.{format}": output}
    if captions:
        names = {".srt": "speech.srt", ".vtt": "speech.vtt", ".json": REPORT}
        if captions.suffix.lower() not in names:
            raise Refused(f"Captions cannot be written to {captions.name}; end it in .srt, .vtt or .json.")
        wanted[names[captions.suffix.lower()]] = captions
    for path in wanted.values():
        check_output(path)
    return wanted


def _voices(
    choices: list[str], clone: Voice | None, library: Library, registry: Registry
) -> tuple[Voice | None, dict[str, Voice]]:
    """The voice for text without a name, and the named speakers'."""
    mains, cast = [clone] if clone else [], {}
    for choice in choices:
        speaker, is_cast, name = choice.partition("=")
        if is_cast and not library.has(choice):
            cast[speaker.strip()] = library.voice(registry, name)
        else:
            mains.append(library.voice(registry, choice))
    if len(mains) > 1:
        raise Refused("Only one voice can go without a speaker; give the others as --voice SPEAKER=VOICE.")
    return next(iter(mains), None), cast


def _deliver(studio: Studio, request: object, wanted: dict[str, Path]) -> None:
    """A job that lost some lines fails, but still has the others to give."""
    job = watch(studio, request)
    if job.result and job.result.named("main"):
        for name, path in wanted.items():
            save(studio, job, name, path)
    conclude(job)
