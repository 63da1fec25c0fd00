"""The `clip` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from backend.errors import Refused
from backend.features.clip.request import Format, clip_request
from backend.features.clip.result import ENDINGS
from backend.features.clip.storyboard import Panel, lay_out
from backend.features.speech.script import read_script
from backend.media.pictures import Fit
from backend.studio import LOCAL
from ui.cli import jobs

Text = str | None


def clip(
    context: Context,
    more: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,  # --image a.jpg b.jpg
    *,
    script: Annotated[Path, Option(metavar="FILE", help="The narration: a line for each shot")],
    out: Annotated[Path, Option("-o", "--output", metavar="OUT.mp4", help="Two more files go beside it")],
    image: Annotated[list[Path] | None, Option(metavar="FILE...", help="The shots' photos, in order")] = None,
    prompt: Annotated[list[str] | None, Option(metavar="TEXT", help="A generated shot; repeatable")] = None,
    voice: Annotated[Text, Option(metavar="NAME", help="A saved voice, or a Piper name")] = None,
    ratio: Annotated[Text, Option(metavar="W:H", help="9:16, 1:1 or 16:9; else as the first photo")] = None,
    resolution: Annotated[Text, Option(metavar="R", help="192p, 480p, 720p or 1080p")] = None,
    motion: Annotated[
        Text, Option(metavar="HOW", help="animate, pan-zoom, or a move such as pan-left")
    ] = None,
    fit: Annotated[Fit, Option(help="What to do with a photo of another shape")] = "crop",
    captions: Annotated[Text, Option(metavar="STYLE", help="social or standard")] = None,
    music: Annotated[Path | None, Option(metavar="FILE", help="Played under the voice")] = None,
    quality: Annotated[Text, Option(metavar="PRESET", help="draft or final, for generated shots")] = None,
) -> None:
    """Make a narrated, captioned clip from photos and a script."""
    format = Format.read({name: context.params[name] for name in Format.model_fields})
    pictures = [Panel(photo=photo, fit=fit) for photo in _photos(image or [], more or [])]
    pictures += [Panel(prompt=text) for text in prompt or ()]
    if not pictures:
        raise Refused("There is nothing to show; give photos with --image, or a --prompt for each shot.")
    panels = lay_out(read_script(script), pictures)
    jobs.check_output(out)
    if out.suffix.lower() != ".mp4":
        raise Refused("The result is an MP4; give -o a name that ends in .mp4.")
    with jobs.open_studio() as studio:
        speaker = studio.voices(LOCAL).voice(studio.registry, voice) if voice else None
        request = clip_request(
            studio.registry, panels, speaker, format, music, studio.voices(LOCAL).lexicon()
        )
        jobs.tell_downloads(studio, request.models)
        job = jobs.watch(studio, request)
        for file in job.result.outputs if job.result else ():  # it may have failed only at the captions
            path = out if file.part == "main" else out.with_suffix(ENDINGS[file.part])
            jobs.save(studio, job, file.name, path)
            print(path)
        jobs.conclude(job)


def _photos(flagged: list[Path], others: list[Path]) -> list[Path]:
    """The parser does not say where the others stood, so their order is only known after a single flag."""
    if others and len(flagged) != 1:
        raise Refused(f"{others[0]} has no flag of its own; list all photos after one --image, or flag each.")
    return [*flagged, *others]
