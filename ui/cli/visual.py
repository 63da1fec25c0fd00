"""The `image` and `video` commands."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from pydantic_core import to_jsonable_python

from backend.errors import Refused
from backend.features.visual import expansion, look, parameters
from backend.features.visual.generation import Generation
from backend.features.visual.options import Ratio, Resolution, VisualOptions
from backend.features.visual.request import Request, normalize
from backend.jobs.job import Job
from backend.media.pan_zoom import Move
from backend.models.roles.visual import Output
from backend.studio import LOCAL, Studio
from ui.cli import jobs

# Values arrive as text, so that the one set of rules words every refusal.
Text = str | None
_SUFFIXES = {"image": ".png", "video": ".mp4"}


def _option(metavar: str, help: str, *names: str, hidden: bool = False) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, hidden=hidden)


def _one_of(choices: object) -> str:
    return ", ".join(choice.replace(" ", "-") for choice in get_args(choices))


def _command(output: Output) -> Callable[..., None]:
    """Both commands take the same words. `image` hides those for video, and the rules refuse them."""
    film = partial(_option, hidden=output == "image")

    def command(
        context: typer.Context,
        prompt: Annotated[Text, typer.Argument(help="A sentence, or LingBot's JSON")] = None,
        *,
        out: Annotated[Path | None, typer.Option("-o", "--output", help="The file to write")] = None,
        source: Annotated[Path | None, typer.Option("--from", help="A prompt file, or a result")] = None,
        dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the request; load nothing")] = False,
        size: Annotated[Text, _option("WxH", "Sides on the model's grid, such as multiples of 16")] = None,
        width: Annotated[Text, _option("N", "With --height")] = None,
        height: Annotated[Text, _option("N", "With --width")] = None,
        resolution: Annotated[Text, _option("R", _one_of(Resolution))] = None,
        ratio: Annotated[Text, _option("W:H", _one_of(Ratio))] = None,
        image: Annotated[list[Path] | None, film("FILE", "The picture to start from")] = None,
        fit: Annotated[Text, film("HOW", "crop or pad the picture")] = None,
        extend: Annotated[Path | None, film("CLIP", "A generated clip to continue")] = None,
        pan_zoom: Annotated[Text, film("MOVE", f"No model; move over --image: {_one_of(Move)}")] = None,
        seconds: Annotated[Text, film("S", "The length")] = None,
        num_frames: Annotated[Text, film("N", "The length, rounded up to 4n+1", "--frames")] = None,
        fps: Annotated[Text, film("N", "Frames a second")] = None,
        camera: Annotated[Text, film("MOVE", _one_of(look.Camera))] = None,
        style: Annotated[Text, _option("NAME", _one_of(look.Style))] = None,
        shot: Annotated[Text, _option("NAME", _one_of(look.Shot))] = None,
        angle: Annotated[Text, _option("NAME", _one_of(look.Angle))] = None,
        light: Annotated[Text, _option("NAME", _one_of(look.Light))] = None,
        negative_prompt: Annotated[Text, _option("TEXT", "Replaces the default")] = None,
        expand: Annotated[bool, _option("", "Have the chat model write the caption", "--expand")] = False,
        model: Annotated[Text, _option("M", "A hub name or a folder", "--model")] = None,
        quality: Annotated[Text, _option("PRESET", "draft, fast or final")] = None,
        steps: Annotated[Text, _option("N", "Denoising steps")] = None,
        guidance: Annotated[Text, _option("X", "How closely to follow the prompt")] = None,
        shift: Annotated[Text, _option("X", "The noise schedule's shift", "--shift", "--flow-shift")] = None,
        seed: Annotated[Text, _option("N", "The same seed gives the same result")] = None,
        variations: Annotated[Text, _option("N", "Up to 4, on consecutive seeds")] = None,
    ) -> None:
        flags = {name: value for name, value in context.params.items() if name in VisualOptions.model_fields}
        options = (parameters.options_in(source) if source else VisualOptions()).changed(
            {**flags, "output": output}
        )
        registry = jobs.registry()
        settle = partial(
            normalize, registry=registry, references=image or (), extends=extend, model_name=model
        )
        if dry_run:
            print(_describe(settle(options, dry_run=True)))
            return
        request = settle(options)
        _check_output(out, output)
        with jobs.open_studio() as studio:
            if expand:
                caption = jobs.follow(studio, expansion.normalize(request, registry.chat())).result
                request = settle(options.changed({"caption": caption and caption.text}))
            _deliver(studio, _make(studio, request), out)

    command.__name__, command.__doc__ = output, f"Make {'an image' if output == 'image' else 'a video'}."
    return command


image, video = _command("image"), _command("video")


def _describe(request: Request) -> str:
    fields = {name: value for name, value in vars(request).items() if name != "options"}
    if isinstance(request, Generation):
        fields |= {"model": request.model.name, "seed": request.seeds[0]}
    return json.dumps(to_jsonable_python(fields), ensure_ascii=False, indent=2)


def _check_output(out: Path | None, output: Output) -> None:
    if out:
        jobs.check_output(out)
        if out.suffix.lower() != (suffix := _SUFFIXES[output]):
            raise Refused(f"The result is a {suffix} file; give -o a name that ends in {suffix}.")


def _make(studio: Studio, request: Request) -> Job:
    jobs.tell_downloads(studio, [request.model] if isinstance(request, Generation) else [])
    return jobs.follow(studio, request)


def _deliver(studio: Studio, job: Job, out: Path | None) -> None:
    """To -o, or down a pipe. Otherwise each file is saved here under its own name."""
    names = job.result.files if job.result else ()
    if not out and len(names) == 1 and not sys.stdout.isatty():
        sys.stdout.buffer.write(studio.file(job.id, names[0], LOCAL).read_bytes())
        return
    for number, name in enumerate(names, 1):
        numbered = out.with_stem(f"{out.stem}-{number}") if out and len(names) > 1 else out
        jobs.save(studio, job, name, path := numbered or Path(name))
        print(path)
