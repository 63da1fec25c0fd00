"""The `speak` command."""

import zipfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from backend.errors import QuartetError, Refused
from backend.features.speech.embedding import read_embedding
from backend.features.speech.library import Library
from backend.features.speech.manuscript import read_manuscript
from backend.features.speech.request import (
    BOOK_FORMATS,
    MAX_TAKES,
    Options,
    SpeechRequest,
    preset_for,
    speech_request,
)
from backend.features.speech.result import REPORT, read_report
from backend.features.speech.style import make_style
from backend.features.speech.voice import DEFAULT_VOICE, Voice, cloned_voice, make_sample
from backend.files import read_text
from backend.media.audiobook import Tags
from backend.media.books import Book
from backend.media.reading.lexicon import Lexicon
from backend.models.registry import Registry
from backend.studio import LOCAL, Studio
from ui.cli.jobs import check_output, conclude, open_studio, save, watch, watch_kept
from ui.wording import counted

VOICE_HELP = f"A saved voice, a Piper name such as {DEFAULT_VOICE}, or SPEAKER=VOICE. Can be repeated."
CONSENT = "By giving it you confirm that its speaker consents to being cloned."
Check = Annotated[bool, Option(help="Listens to each line, and retakes a wrong one.")]
Strict = Annotated[bool, Option("--strict", help="Exits 1 if a line is still wrong.")]
LexiconFile = Annotated[Path | None, Option(help="Rows of `written = said`, on top of your own list.")]


def speak(
    output: Annotated[
        Path,
        Option(
            "-o",
            "--output",
            help="A .wav, .mp3, .flac, .opus or .m4b file; or a folder or .zip, for chapters.",
        ),
    ],
    text: Annotated[str | None, Argument(help="What to say.")] = None,
    script: Annotated[
        Path | None, Option(help="Text, Markdown, `Name: words` with [pause 1s], EPUB, DOCX, SRT or VTT.")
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
    plain: Annotated[bool, Option("--plain", help="Reads `Name:` and every sign aloud.")] = False,
    check: Check = True,
    strict: Strict = False,
    lexicon: LexiconFile = None,
    takes: Annotated[int, Option(help="The most takes of one line.")] = MAX_TAKES,
    captions: Annotated[Path | None, Option(help="Also writes a .srt, .vtt or .json file.")] = None,
    title: Annotated[str, Option(help="Default: the book's own.")] = "",
    author: Annotated[str, Option(help="Default: the book's own.")] = "",
    cover: Annotated[Path | None, Option(help="A picture. Default: the book's own.")] = None,
    chapters: Annotated[bool, Option("--chapters", help="-o is a folder, for an MP3 of each.")] = False,
    preset: Annotated[str, Option(help="podcast, or audiobook (ACX). Default: by the format.")] = "",
) -> None:
    """Speak a text or a script, in stock, saved or cloned voices."""
    if (text is None) == (script is None):
        raise Refused("Give the words either as TEXT or as --script FILE.")
    book = read_manuscript(script) if script else Book(text or "")
    style_chosen = make_style(style, emotion=emotion, speed=speed, pitch=pitch, dialect=dialect)
    if chapters and not output.exists():
        check_output(output)
        output.mkdir()
    format = "zip" if output.is_dir() else output.suffix[1:].lower() or "wav"
    options = Options(style_chosen, check, takes, podcast, plain, format, plain, preset or preset_for(format))
    if chapters and format != "zip":
        raise Refused(f"{output} is a file; with --chapters, give -o a folder.")
    wanted = wanted_files(output, options.format, captions, [*filter(None, [script])])
    with open_studio() as studio, studio.data.temporary_folder() as scratch:
        if book.cover and not cover:
            (cover := Path(scratch, "cover")).write_bytes(book.cover)
        library = studio.voices(LOCAL)
        clone = None
        if reference or embedding or transcript or save_as:
            numbers = read_embedding(embedding) if embedding else ()
            sample = make_sample(studio.settings, reference, transcript, numbers, consent=True)
            clone = cloned_voice(studio.registry, sample)
        main, cast = voices(voice or [], clone, library, studio.registry)
        tags = Tags(title or book.title, author or book.author, cover)
        request = speech_request(
            studio.registry, book.text, main, cast, options, lexicon_of(studio, lexicon), tags=tags
        )
        if save_as:
            library.save(save_as, sample, studio.settings)
        deliver(studio, request, wanted, strict)


def lexicon_of(studio: Studio, file: Path | None) -> Lexicon:
    given = Lexicon.parse(read_text(file, 1_000_000), file.name).entries if file else ()
    return studio.voices(LOCAL).lexicon().plus(*given)


def wanted_files(output: Path, format: str, captions: Path | None, sources: list[Path]) -> dict[str, Path]:
    wanted = {f"speech.{format}": output}
    if captions:
        names = {".srt": "speech.srt", ".vtt": "speech.vtt", ".json": REPORT}
        if captions.suffix.lower() not in names:
            raise Refused(f"Captions cannot be written to {captions.name}; end it in .srt, .vtt or .json.")
        wanted[names[captions.suffix.lower()]] = captions
    for path in wanted.values():
        if not (path == output and output.is_dir() and format == "zip"):
            check_output(path, sources)
    return wanted


def voices(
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


def deliver(studio: Studio, request: SpeechRequest, wanted: dict[str, Path], strict: bool) -> None:
    """A job that lost some lines fails, but still has the others to give."""
    is_book = request.options.format in BOOK_FORMATS
    job = watch_kept(studio, request, next(iter(wanted.values()))) if is_book else watch(studio, request)
    for name, path in wanted.items() if job.result and job.result.named("main") else ():
        if path.is_dir():
            with zipfile.ZipFile(studio.file(job.id, name, LOCAL)) as chapters:
                chapters.extractall(path)
        else:
            save(studio, job, name, path)
    conclude(job)
    if strict and (
        wrong := sum(bool(line.problem) for line in read_report(studio.file(job.id, REPORT, LOCAL)))
    ):
        raise QuartetError(f"{counted(wrong, 'line')} still wrong; the files were written all the same.")
