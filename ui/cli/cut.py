"""The `cut` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from backend.errors import Refused
from backend.media.captions.writers import WRITERS
from ui.cli import paths
from ui.cli.run import Run


def cut(
    run: Run,
    recording: Annotated[Path, Argument(help="Sound or video. It is never changed.")],
    edited: Annotated[
        Path | None, Argument(help="Its transcript as TXT, SRT or VTT, with words removed.")
    ] = None,
    *,
    out: Annotated[Path, Option("-o", "--output", help="The media, or an .otio cut list alone.")],
    pauses: Annotated[
        float | None, Option(metavar="SECONDS", help="Shorten longer silences to this.")
    ] = None,
    fillers: Annotated[bool, Option("--fillers", help="Remove the ums that were heard.")] = False,
    captions: Annotated[
        Path | None, Option(help="The retimed SRT, VTT, TXT or JSON. Default: OUT.srt.")
    ] = None,
    language: Annotated[str, Option(help="As the transcript was made.")] = "",
    model: Annotated[str | None, Option(help="As the transcript was made.")] = None,
    names: Annotated[str, Option(help="As the transcript was made.")] = "",
    track: Annotated[int | None, Option(help="As the transcript was made.")] = None,
    speakers: Annotated[str, Option(metavar="auto|N", help="Name the speakers in the captions.")] = "",
) -> None:
    """Cut a recording by editing its transcript."""
    with run.input(recording):
        wanted = _wanted(out, captions, [recording, *filter(None, [edited])])
        if run.skips(out):
            return
        fields = {
            "recording": run.file(recording),
            "edited": edited and run.file(edited, ".txt"),
            "link": recording.absolute().as_uri(),
        }
        hearing = {"model": model, "language": language, "names": names, "track": track, "speakers": speakers}
        with run.job(
            "cut", fields | hearing | {"pauses": pauses, "fillers": fillers, "format": out.suffix[1:].lower()}
        ) as job:
            job.check()
            for name in job.results.named():
                if path := wanted.get(Path(name).suffix):
                    job.save(name, path)
                    run.say(path)


def _wanted(out: Path, captions: Path | None, sources: list[Path]) -> dict[str, Path]:
    """By suffix. The captions that go beside the result give way to an edited file of the same name."""
    if captions and captions.suffix.lower()[1:] not in WRITERS:
        raise Refused(f"Captions cannot be written to {captions.name}; end it in {', '.join(WRITERS)}.")
    paths.check_output(out, sources)
    beside = out.with_suffix(".srt")
    captions = captions or (out.with_suffix(".cut.srt") if paths.is_among(beside, sources) else beside)
    paths.check_output(captions, sources)
    return {path.suffix.lower(): path for path in (out.with_suffix(".otio"), captions, out)}
