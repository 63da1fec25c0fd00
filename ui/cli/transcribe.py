"""The `transcribe` command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from backend.errors import Refused
from backend.features.transcription.captioning import Captioning, from_files, translating
from backend.features.transcription.options import OnVideo, Options
from backend.features.transcription.question import question
from backend.features.transcription.request import Transcription
from backend.jobs.job import Result
from backend.media.captions.on_video import soft_suffix
from backend.media.captions.writers import WRITERS
from backend.studio import LOCAL
from ui.cli.jobs import check_output, follow, open_studio, registry, save


class Format(StrEnum):
    TXT = "txt"
    SRT = "srt"
    VTT = "vtt"
    JSON = "json"
    SOFT = "soft"
    BURNED = "burned"


_ON_VIDEO: dict[Format, OnVideo] = {Format.SOFT: "soft", Format.BURNED: "burned"}
_PLAIN = ("text", "md", "log", "out")  # other suffixes of plain text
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
    to: Annotated[str, typer.Option(metavar="LANGUAGE", help="Translate an SRT or VTT.")] = "",
    speakers: Annotated[str, typer.Option(metavar="auto|N", help="Tell who spoke.")] = "",
    track: Annotated[int | None, typer.Option(help="The audio track, from 1.")] = None,
    style: Annotated[str, typer.Option(help="Captions: standard, social or cjk.")] = "",
    ask: Annotated[str | None, typer.Option(help="Answer this instead of transcribing (Voxtral).")] = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--output", help="A file, or a folder for several.")
    ] = None,
) -> None:
    """Write the transcript or the captions of recordings."""
    kind = kind or _format_of(out, is_file=len(files) == 1)
    options = Options(
        model=model,
        language=language,
        names=names,
        translate=translate,
        track=track,
        speakers=speakers,
        word_times=kind is not Format.TXT,
        style=style,
        on_video=_ON_VIDEO.get(kind, ""),
    )
    if ask is not None:
        if kind is not Format.TXT:
            raise Refused(f"An answer is plain text, not {kind}; leave --format out.")
        _run(question(files, ask, options, registry()), kind, _Destination(out, files, several=False))
        return
    request = from_files(files, options, registry())
    if to and isinstance(request, Transcription):
        raise Refused(
            "--to translates an SRT or VTT file; transcribe first, or give --translate for English."
        )
    if to and isinstance(request, Captioning):
        request = translating(request, to, registry())
    expected = len(files) if isinstance(request, Transcription) else 1
    destination = _Destination(out, files, several=expected > 1)
    if kind in _ON_VIDEO:
        destination.check_video(_video_suffix(request, kind))
    if _run(request, kind, destination) < expected:
        raise typer.Exit(2)  # the notes have said which file, and why


class _Destination:
    """Standard output, a file or a folder. It is checked before the work, so that none is lost."""

    def __init__(self, out: Path | None, sources: list[Path], several: bool) -> None:
        self._out, self._several, self._sources = out, several, sources
        if out is None or out.is_dir():
            return
        if not several:
            check_output(out, sources)
        elif out.exists() or out.suffix.removeprefix(".").lower() in (*WRITERS, "mp4", "mov", "mkv"):
            raise Refused(f"Several files cannot all go to {out}; give -o a folder.")
        else:
            out.mkdir(parents=True)

    def check_video(self, suffix: str) -> None:
        if self._out is None:
            raise Refused("A video cannot go to standard output; give -o a file or a folder.")
        if not self._out.is_dir() and self._out.suffix.lower() != suffix:
            raise Refused(f"This video will be a {suffix} file; give -o a name that ends in {suffix}.")

    def path_for(self, name: str) -> Path | None:
        if self._out and self._out.is_dir():
            check_output(self._out / name, self._sources)
            return self._out / name
        return self._out

    def print(self, file: Path) -> None:
        heading = f"==> {file.name} <==\n" if self._several else ""
        sys.stdout.buffer.write(heading.encode() + file.read_bytes())


def _run(request: object, kind: Format, destination: _Destination) -> int:
    """Returns how many results it handed over."""
    with open_studio() as studio:
        job = follow(studio, request)
        names = _wanted(kind, job.result or Result())
        for name in names:
            if path := destination.path_for(name):
                save(studio, job, name, path)
            else:
                destination.print(studio.file(job.id, name, LOCAL))
    return len(names)


def _format_of(out: Path | None, is_file: bool) -> Format:
    suffix = out.suffix.lower().removeprefix(".") if out and not out.is_dir() else ""
    if suffix in ("mp4", "mov", "mkv"):
        raise Refused(f"{out} is a video; add --format soft or --format burned.")
    if is_file and suffix.isalpha() and suffix not in (*WRITERS, *_PLAIN):
        raise Refused(
            f"Transcripts are not written as .{suffix}; end -o in {', '.join(WRITERS)}, or add --format txt."
        )
    return Format(suffix) if suffix in WRITERS else Format.TXT


def _video_suffix(request: Transcription | Captioning, kind: Format) -> str:
    video = request.recordings[0]
    return soft_suffix(video.path, video.media) if video and kind is Format.SOFT else ".mp4"


def _wanted(kind: Format, result: Result) -> list[str]:
    if kind in _ON_VIDEO:
        return result.named("video")
    return [name for name in result.files if name.endswith(f".{kind}")]
