"""The `transcribe` command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from backend.errors import Refused
from backend.jobs.job import Job
from backend.media.captions.writers import WRITERS
from backend.requests.transcription.captioning import from_files
from backend.requests.transcription.options import OnVideo, Options
from backend.requests.transcription.question import question
from backend.studio import LOCAL, Studio
from ui.cli.jobs import check_output, follow, lineup, open_studio, save


class Format(StrEnum):
    TXT = "txt"
    SRT = "srt"
    VTT = "vtt"
    JSON = "json"
    SOFT = "soft"
    BURNED = "burned"


_ON_VIDEO: dict[Format, OnVideo] = {Format.SOFT: "soft", Format.BURNED: "burned"}
_FORMAT_HELP = "Soft and burned give the video with its captions. Default: the suffix of -o, else txt."


def transcribe(
    files: Annotated[
        list[Path], typer.Argument(help="Recordings; or an SRT or VTT, alone or with its video.")
    ],
    *,
    kind: Annotated[Format | None, typer.Option("--format", case_sensitive=False, help=_FORMAT_HELP)] = None,
    language: Annotated[str, typer.Option(help="A code or a name. Default: detect it.")] = "",
    model: Annotated[str | None, typer.Option(help="A hub name or a folder.")] = None,
    names: Annotated[str, typer.Option(help="Names and jargon, as they should be spelled.")] = "",
    translate: Annotated[bool, typer.Option("--translate", help="Write it in English.")] = False,
    track: Annotated[int | None, typer.Option(help="The audio track, from 1.")] = None,
    style: Annotated[str, typer.Option(help="Captions: standard, social or cjk.")] = "",
    ask: Annotated[str | None, typer.Option(help="Answer this instead of transcribing (Voxtral).")] = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--output", help="A file, or a folder for several.")
    ] = None,
) -> None:
    """Write the transcript or the captions of recordings."""
    kind = kind or _format_of(out)
    options = Options(
        model=model,
        language=language,
        names=names,
        translate=translate,
        track=track,
        word_times=kind is not Format.TXT,
        style=style,
        on_video=_ON_VIDEO.get(kind, ""),
    )
    if ask is not None and kind is not Format.TXT:
        raise Refused(f"An answer is plain text, not {kind}; leave --format out.")
    request = from_files(files, options, lineup()) if ask is None else question(files, ask, options, lineup())
    expected = len(getattr(request, "recordings", files)) + len(getattr(request, "skipped", ()))
    _prepare(out, kind, several=expected > 1, sources=files)
    with open_studio() as studio:
        job = follow(studio, request)
        results = [name for name in (job.result.files if job.result else ()) if _is_of(kind, name)]
        for name in results:
            _hand_over(studio, job, name, out, heading=expected > 1)
    if len(results) < expected and ask is None:
        raise typer.Exit(2)  # the notes have said which file, and why


def _format_of(out: Path | None) -> Format:
    suffix = out.suffix.lower().removeprefix(".") if out and not out.is_dir() else ""
    if suffix in ("mp4", "mov", "mkv"):
        raise Refused(f"{out} is a video; add --format soft or --format burned.")
    return Format(suffix) if suffix in WRITERS else Format.TXT


def _is_of(kind: Format, name: str) -> bool:
    suffix = name.rpartition(".")[2]
    return suffix not in WRITERS if kind in _ON_VIDEO else suffix == kind


def _prepare(out: Path | None, kind: Format, several: bool, sources: list[Path]) -> None:
    if out is None:
        if kind in _ON_VIDEO:
            raise Refused("A video cannot go to standard output; give -o a file or a folder.")
    elif several and not out.is_dir():
        if out.exists() or out.suffix.removeprefix(".") in WRITERS:
            raise Refused(f"Several files cannot all go to {out}; give -o a folder.")
        out.mkdir(parents=True)
    elif not out.is_dir():
        check_output(out)
        if out.exists() and any(out.samefile(source) for source in sources):
            raise Refused(f"{out} is also an input; give -o another name.")


def _hand_over(studio: Studio, job: Job, name: str, out: Path | None, heading: bool) -> None:
    if out is None:
        title = f"==> {name} <==\n" if heading else ""
        sys.stdout.buffer.write(title.encode() + studio.file(job.id, name, LOCAL).read_bytes())
        return
    target = out / name if out.is_dir() else out
    if Path(name).suffix[1:] not in WRITERS and target.suffix.lower() != Path(name).suffix:
        target = target.with_suffix(Path(name).suffix)
        print(f"The video's format is {target.suffix}, so it is in {target}.", file=sys.stderr)
    save(studio, job, name, target)
