"""The `speak` command."""

import hashlib
import json
import os
import zipfile
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from backend.errors import QuartetError, Refused
from backend.features.speech.request import BOOK_FORMATS, MAX_TAKES
from backend.features.speech.result import REPORT
from backend.features.speech.voice import DEFAULT_VOICE
from ui.cli import paths
from ui.cli.run import Run
from ui.wording import counted

_SCRIPTS = (".txt", ".md", ".epub", ".docx")
# Flags that are the job's fields as they stand.
_PLAIN_FLAGS = (
    "transcript save_as emotion speed pitch dialect style podcast plain "
    "check takes seed title author preset model"
)
VOICE_HELP = f"A saved voice, a Piper name such as {DEFAULT_VOICE}, or SPEAKER=VOICE. Can be repeated."
CONSENT = "By giving it you confirm that its speaker consents to being cloned."
Check = Annotated[bool, Option(help="Listens to each line, and retakes a wrong one.")]
Strict = Annotated[bool, Option("--strict", help="Exits 1 if a line is still wrong.")]
LexiconFile = Annotated[Path | None, Option(help="Rows of `written = said`, on top of your own list.")]


def speak(
    run: Run,
    context: Context,
    output: Annotated[
        Path,
        Option(
            "-o",
            "--output",
            help="A .wav, .mp3, .flac, .opus or .m4b file; or a folder or .zip, for chapters.",
        ),
    ],
    text: Annotated[str | None, Argument(help="What to say; - reads standard input.")] = None,
    script: Annotated[
        Path | None,
        Option(help="Text, Markdown, `Name: words` with [pause 1s], EPUB, DOCX, SRT or VTT; or a folder."),
    ] = None,
    voice: Annotated[list[str] | None, Option(help=VOICE_HELP)] = None,
    reference: Annotated[Path | None, Option(help=f"A clip of the voice to clone. {CONSENT}")] = None,
    transcript: Annotated[str, Option(help="What is said in the reference.")] = "",
    embedding: Annotated[Path | None, Option(help=f"192 numbers, in place of a clip. {CONSENT}")] = None,
    describe: Annotated[str | None, Option(metavar="TEXT", help="Makes a voice from a description.")] = None,
    model: Annotated[str | None, Option(help="The one that clones: a hub name or a folder.")] = None,
    seed: Annotated[int | None, Option(help="Another one gives other takes.")] = None,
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
    format: Annotated[str, Option(help="For a folder of scripts. Otherwise -o tells.")] = "wav",
    chapters: Annotated[bool, Option("--chapters", help="-o is a folder, for an MP3 of each.")] = False,
    preset: Annotated[str, Option(help="podcast, or audiobook (ACX). Default: by the format.")] = "",
) -> None:
    """Speak a text or a script, in stock, saved or cloned voices."""
    if (text is None) == (script is None):
        raise Refused("Give the words either as TEXT or as --script FILE.")
    if text == "-":
        text, script = None, paths.STDIN
    fields = {name: context.params[name] for name in _PLAIN_FLAGS.split()} | {"voice": voice, "text": text}
    fields |= {"reference": reference, "embedding": embedding, "lexicon": lexicon, "cover": cover}
    if describe is not None and (reference or embedding):
        raise Refused("A voice is described or cloned, not both; keep one.")

    def one(source: Path | None, target: Path, format: str) -> None:
        wanted = wanted_files(target, format, captions, [*filter(None, [source])])
        if run.skips(target):
            return
        if describe is not None and not fields["reference"]:
            fields.update(_described(run, describe, seed))
        deliver(
            run, "speak", fields | {"script": source and run.file(source), "format": format}, wanted, strict
        )

    if not (script and script.is_dir()):
        with run.input(script or text):
            one(script, output, _format_of(output, chapters))
        return
    if captions or chapters:
        raise Refused("--captions and --chapters are for one script; leave them out for a folder.")
    for source, folder in paths.expanded([script], lambda path: path.suffix.lower() in _SCRIPTS).items():
        with run.input(source):
            (output / folder).mkdir(parents=True, exist_ok=True)
            one(source, output / folder / f"{source.stem}.{format}", format)


def _format_of(output: Path, chapters: bool) -> str:
    if chapters and not output.exists():
        paths.check_output(output)
        output.mkdir()
    format = "zip" if output.is_dir() else output.suffix[1:].lower() or "wav"
    if chapters and format != "zip":
        raise Refused(f"{output} is a file; with --chapters, give -o a folder.")
    return format


def _described(run: Run, description: str, seed: int | None) -> dict[str, Any]:
    with run.job("describe", {"description": description, "seed": seed}) as job:
        job.check()
        (clip := run.scratch / "described.wav").write_bytes(job.read(job.results.named()[0]))
        return {"reference": clip, "transcript": job.results.text}


def wanted_files(output: Path, format: str, captions: Path | None, sources: list[Path]) -> dict[str, Path]:
    wanted = {f"speech.{format}": output}
    if captions:
        names = {".srt": "speech.srt", ".vtt": "speech.vtt", ".json": REPORT}
        if captions.suffix.lower() not in names:
            raise Refused(f"Captions cannot be written to {captions.name}; end it in .srt, .vtt or .json.")
        wanted[names[captions.suffix.lower()]] = captions
    for path in wanted.values():
        if not (path == output and output.is_dir() and format == "zip"):
            paths.check_output(path, sources)
    return wanted


def deliver(run: Run, kind: str, fields: dict[str, Any], wanted: dict[str, Path], strict: bool) -> None:
    """A job that lost some lines fails, but still has the others to give.

    A book may take hours, so it stays in the library, and the next run for that output goes on from it.
    """
    output = next(iter(wanted.values())).resolve()
    project = hashlib.sha256(os.fsencode(output)).hexdigest()[:16] if fields["format"] in BOOK_FORMATS else ""
    with run.job(kind, fields, project) as job:
        for name, path in wanted.items() if job.results.named("main") else ():
            job.save(name, run.scratch / name if path.is_dir() else path)
            if path.is_dir():
                with zipfile.ZipFile(run.scratch / name) as chapters:
                    job.outcome.files[-1:] = [chapters.extract(each, path) for each in chapters.namelist()]
        job.check()
        if strict and (wrong := sum(bool(line["problem"]) for line in json.loads(job.read(REPORT)))):
            raise QuartetError(f"{counted(wrong, 'line')} still wrong; the files were written all the same.")
