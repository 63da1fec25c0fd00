"""The `cut` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from backend.errors import Refused
from backend.features.transcription.cut import check_cut, cut_request
from backend.features.transcription.edited_text import read_edited, struck_in
from backend.features.transcription.options import Options
from backend.features.transcription.request import transcription
from backend.media.captions.document import DOCUMENTS, read_documents
from backend.media.captions.writers import WRITERS
from backend.studio import LOCAL
from ui.cli import jobs


def cut(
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
    if not (edited or fillers or pauses is not None):
        raise Refused("There is nothing to cut; give the edited transcript, --pauses or --fillers.")
    options = Options(model=model, language=language, names=names, track=track, speakers=speakers)
    hearing, rows = transcription([recording], options, jobs.registry()), edited and read_edited(edited)
    suffix = "" if out.suffix.lower() == ".otio" else out.suffix.lower() or "."
    check_cut(source := hearing.recordings[0], pauses, suffix)
    wanted = _wanted(out, captions, [recording, *filter(None, [edited])])
    with jobs.open_studio() as studio:
        (document,) = read_documents(studio.file(jobs.follow(studio, hearing).id, DOCUMENTS, LOCAL))
        struck = struck_in(rows, document.transcript, edited.name) if edited and rows else set()
        request = cut_request(
            source if document.track is None else replace(source, track=document.track),
            document.transcript,
            struck,
            pauses=pauses,
            fillers=fillers,
            suffix=suffix,
            link=source.path.as_uri(),
        )
        job = jobs.follow(studio, request)
        for name in job.result.files if job.result else ():
            if path := wanted.get(Path(name).suffix):
                jobs.save(studio, job, name, path)
                print(path)


def _wanted(out: Path, captions: Path | None, sources: list[Path]) -> dict[str, Path]:
    """By suffix. The captions that go beside the result give way to an edited file of the same name."""
    if captions and captions.suffix.lower()[1:] not in WRITERS:
        raise Refused(f"Captions cannot be written to {captions.name}; end it in {', '.join(WRITERS)}.")
    jobs.check_output(out, sources)
    beside = out.with_suffix(".srt")
    captions = captions or (out.with_suffix(".cut.srt") if jobs.is_among(beside, sources) else beside)
    jobs.check_output(captions, sources)
    return {path.suffix.lower(): path for path in (out.with_suffix(".otio"), captions, out)}
