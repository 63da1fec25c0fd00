"""Builds LingBot's structured caption from a sentence, and a negative prompt that does not fight it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from backend.errors import Refused
from backend.requests.visual.ask import Ask
from backend.requests.visual.look import CAMERAS, LENSES, LIGHTS, STYLES

_DRAWN = (
    r"cartoon\w*|anime|manga|comic\w*|animation|animated|illustrat\w+|paint(?:ing|ed|erly)s?|watercolou?rs?|"
    r"drawings?|drawn|sketch\w*|3d|cgi|claymation|(?:digital|pixel|line|concept|vector) art|"
    r"卡通|动漫|插画|[油水]彩?画"
)
# What in a caption lifts a term of the default negative prompt, or a whole group of them.
_LIFTED_BY = {
    "artistic_style": _DRAWN,
    "pixelated": r"pixel art|pixelated",
    "text": r"text|lettering|sign that|says|reads|written",
    "logo": r"logos?",
    "motion blur": r"motion blur",
}


def build(ask: Ask) -> dict[str, Any]:
    """The sentence and the controls, in the shape of the captions that LingBot learnt from."""
    scene, camera_info = prose(ask), _camera_info(ask)
    if ask.output == "image":
        return {
            "comprehensive_description": scene,
            "camera_info": camera_info,
            "world_knowledge": [],
            "prominent_elements": [],
        }
    movement = CAMERAS[ask.camera] if ask.camera else "The camera is steady, and any movement is smooth."
    return {
        "comprehensive_description": {
            "scene_content_description": scene,
            "camera_movement_description": movement,
        },
        "prominent_elements": [],
        "camera_info": camera_info,
    }


def prose(ask: Ask) -> str:
    """The sentence and the controls as plain text."""
    view = ", ".join(filter(None, (ask.shot and f"{ask.shot} shot", ask.angle and f"{ask.angle} view")))
    parts = (
        " ".join(ask.prompt.split()),
        ask.style and STYLES[ask.style],
        view.capitalize(),
        ask.light and LIGHTS[ask.light].phrase,
    )
    return " ".join(part if part[-1] in ".!?…。！？" else f"{part}." for part in parts if part)


def flatten(caption: object) -> str:
    """A structured caption's words, for a model that reads only prose."""
    return " ".join(_strings(caption))


def as_text(text: str) -> str:
    """Keep a person's words from being read as the model's control tokens, such as <|image_pad|>."""
    if re.search("[\ud800-\udfff]", text):
        raise Refused("The prompt has a broken character (half of an emoji); delete it.")
    return text.replace("<|", "< |")


def negative_for(caption: str, default: Mapping[str, tuple[str, ...]]) -> str:
    """The default negative prompt, less whatever the caption asks for."""
    lifted = {name for name, words in _LIFTED_BY.items() if _asks_for(caption, words)}
    kept = {
        group: [term for term in terms if term not in lifted]
        for group, terms in default.items()
        if group not in lifted
    }
    return json.dumps({"universal_negative": kept})  # spaced as the authors wrote it, unlike a caption


def _camera_info(ask: Ask) -> dict[str, str]:
    """Only what was chosen: a guess could contradict the sentence or the picture."""
    light = LIGHTS[ask.light] if ask.light else None
    info = {
        "color": light and light.color,
        "frame_size": ask.shot and ask.shot.title(),
        "shot_type_angle": ask.angle and ask.angle.capitalize(),
        "lens_size": ask.shot and LENSES[ask.shot],
        "lighting": light and light.quality,
        "lighting_type": light and light.source,
    }
    return {name: value for name, value in info.items() if isinstance(value, str)}


def _asks_for(caption: str, words: str) -> bool:
    negated = r"(?<!\bno )(?<!\bnot )(?<!\bnot a )(?<!\bwithout )"
    return bool(re.search(rf"{negated}(?<![a-z])(?:{words})(?![a-z])", caption.lower()))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
