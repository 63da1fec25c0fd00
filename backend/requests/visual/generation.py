"""A request for a generated image or video, with every value settled."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from backend.catalog import diffusers, lingbot
from backend.catalog.model import Model
from backend.catalog.painting import Output, Painting
from backend.errors import Refused
from backend.media import pictures
from backend.media.pictures import Size
from backend.requests.visual import caption, framing, recipe, structured
from backend.requests.visual.ask import MAX_SEED, Ask, Framing

Mode = Literal["t2i", "t2v", "ti2v"]


@dataclass(frozen=True)
class Generation:
    model: Model
    mode: Mode
    prompt: str
    negative_prompt: str | None
    width: int
    height: int
    num_frames: int
    fps: int
    steps: int
    guidance: float
    shift: float | None
    seeds: tuple[int, ...]  # one for each variation
    picture: Path | None
    extends: Path | None  # a clip to continue from its last frame
    notes: tuple[str, ...]  # where the result will differ from what was typed
    ask: Ask

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def title(self) -> str:
        return (
            "Structured prompt" if structured.is_json(self.ask.prompt) else " ".join(self.ask.prompt.split())
        )

    def recipe(self, seed: int) -> recipe.Recipe:
        """What makes this one variation again."""
        ask = self.ask.model_copy(update={"seed": seed, "variations": 1})
        return recipe.Recipe(**{**vars(self), "model": self.model.name, "seed": seed, "ask": ask})


def painting_for(model: Model, output: Output) -> Painting:
    if model.family.runner:
        return diffusers.IMAGE
    return lingbot.IMAGE if output == "image" else lingbot.VIDEO


def normalize(
    ask: Ask, model: Model, references: Sequence[Path] = (), extends: Path | None = None
) -> Generation:
    """As in LingBot, a structured prompt's own size, rate and length outrank the form's."""
    painting = painting_for(model, ask.output)
    _check_controls(ask, model, painting)
    mode = _mode(ask.output, len(references) + bool(extends))
    picture = references[0] if references else None
    given = structured.parse(ask.caption or ask.prompt)
    inline = given.framing if given else Framing()
    size, fps = _size(ask, inline, painting, picture), inline.fps or ask.fps or lingbot.FPS
    if extends:
        size, fps = _format_of(extends)
    if mode == "ti2v" and max(size) > min(size) * lingbot.MAX_PICTURE_RATIO:
        raise Refused("That size is too thin to start from a picture; choose one closer to a square.")
    prompt = _prompt(ask, given, painting)
    return Generation(
        model=model,
        mode=mode,
        prompt=prompt,
        negative_prompt=_negative_prompt(ask, prompt, painting),
        width=size[0],
        height=size[1],
        num_frames=_one_frame(ask, inline) if mode == "t2i" else _frames(ask, inline, fps),
        fps=fps,
        steps=ask.steps or painting.presets[ask.quality].steps,
        guidance=painting.guidance if ask.guidance is None else ask.guidance,
        shift=ask.shift or painting.shift,
        seeds=_seeds(ask),
        picture=picture,
        extends=extends,
        notes=_notes(ask, given, extending=bool(extends)),
        ask=ask,
    )


def _check_controls(ask: Ask, model: Model, painting: Painting) -> None:
    if ask.shift and not painting.shift:
        raise Refused(f"{model} has no shift; leave it out.")
    if ask.negative_prompt and not painting.negative:
        raise Refused(f"{model} takes no negative prompt; leave it out.")
    if ask.steps and ask.steps > painting.max_steps:
        raise Refused(f"{ask.steps} steps are too many; ask for 1 to {painting.max_steps}.")


def _mode(output: Output, references: int) -> Mode:
    if output == "image" and references:
        raise Refused("An image is made from text alone; remove the picture, or make a video from it.")
    if references > 1:
        raise Refused(f"A video starts from one picture or clip, not {references}; keep one.")
    return "t2i" if output == "image" else "ti2v" if references else "t2v"


def _size(ask: Ask, inline: Framing, painting: Painting, picture: Path | None) -> Size:
    ratio = framing.nearest_ratio(pictures.measure(picture)) if picture else painting.ratio
    if inline.has_size:
        return framing.prompt_size(inline)
    return framing.asked_size(ask, painting.presets[ask.quality].resolution, ratio)


def _format_of(clip: Path) -> tuple[Size, int]:
    made = recipe.read(clip)
    if not made or made.mode not in ("t2v", "ti2v"):
        raise Refused(f"{clip.name} is not a video that Quartet generated; start from a picture instead.")
    # A file's tags are anyone's word, so they pass the same rules as a form.
    found = Framing.read({"size": (made.width, made.height), "fps": made.fps}, "The clip's")
    return framing.prompt_size(found), made.fps


def _one_frame(ask: Ask, inline: Framing) -> int:
    if any(framing.seconds_of(source) or (source.num_frames or 1) > 1 for source in (ask, inline)):
        raise Refused("An image has no length; remove seconds, duration and num_frames, or make a video.")
    return 1


def _frames(ask: Ask, inline: Framing, fps: int) -> int:
    seconds = framing.seconds_of(inline) or framing.seconds_of(ask)
    count = inline.num_frames or ask.num_frames or (int(seconds * fps) if seconds else lingbot.FRAMES)
    return framing.round_up_frames(framing.checked_frames(count, fps))


def _seeds(ask: Ask) -> tuple[int, ...]:
    first = secrets.randbelow(2**31) if ask.seed in (None, -1) else ask.seed or 0
    return tuple((first + index) % (MAX_SEED + 1) for index in range(ask.variations))


def _prompt(ask: Ask, given: structured.Structured | None, painting: Painting) -> str:
    if given:
        text = structured.compact(given.caption) if painting.structured else caption.flatten(given.caption)
    elif ask.caption:
        text = ask.caption.strip()
    elif ask.prompt:
        text = structured.compact(caption.build(ask)) if painting.structured else caption.prose(ask)
    else:
        text = ""
    if not text:
        raise Refused(f"The prompt is empty; describe the {ask.output} in a sentence.")
    return caption.as_text(text)


def _negative_prompt(ask: Ask, prompt: str, painting: Painting) -> str | None:
    if ask.negative_prompt:
        return caption.as_text(ask.negative_prompt)
    return caption.negative_for(prompt, painting.negative) if painting.negative else None


def _notes(ask: Ask, given: structured.Structured | None, extending: bool) -> tuple[str, ...]:
    inline = given.framing if given else Framing()
    ignores_look = given and not ask.caption and any((ask.style, ask.shot, ask.angle, ask.light, ask.camera))
    frames_win = ask.num_frames and not inline.num_frames and (ask.seconds or inline.has_length)
    unused = ", ".join(given.unused) if given else ""
    notes = {
        "Your edited caption is used, not the prompt and the look controls.": ask.caption,
        "A structured prompt is used as it is, without the look controls.": ignores_look,
        "An extension keeps its clip's size and frame rate.": extending,
        "The size comes from the structured prompt.": inline.has_size and not extending,
        "LingBot reads its ratio as height:width.": inline.ratio not in (None, "1:1") and not extending,
        "The frame rate comes from the structured prompt.": inline.fps and ask.fps and not extending,
        "The length comes from the structured prompt.": inline.has_length and not frames_win,
        "Frames outrank seconds.": frames_win,
        f"LingBot ignores these fields beside the caption: {unused}.": unused,
    }
    return tuple(note for note, applies in notes.items() if applies)
