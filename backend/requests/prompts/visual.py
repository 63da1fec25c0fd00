"""A prompt for an image or a video, with vLLM-Omni's names for the settings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.catalog.lineup import Lineup
from backend.catalog.painting import Output
from backend.errors import Refused
from backend.requests.prompts.caller import Caller
from backend.requests.prompts.forms import Prompt
from backend.requests.visual import framing
from backend.requests.visual.ask import Ask, Framing
from backend.requests.visual.generation import Generation
from backend.requests.visual.request import Request, normalize

_OURS = {
    "num_inference_steps": "steps",
    "guidance_scale": "guidance",
    "flow_shift": "shift",
    "num_outputs_per_prompt": "variations",
    "n": "variations",
    "frame_rate": "fps",
}
_NESTED = ("extra_args", "extra_params")  # offline, and over HTTP


def from_prompt(prompt: Prompt, output: Output, name: str | None, caller: Caller) -> Request:
    prompt.refuse_all_but("multi_modal_data", "negative_prompt", "sampling_params")
    pictures = caller.files(prompt.media("image"), "multi_modal_data.image")
    text = json.dumps(prompt.prompt, ensure_ascii=False) if isinstance(prompt.prompt, dict) else prompt.text
    words = {"output": output, "prompt": text, "negative_prompt": prompt.negative_prompt or None}
    return visual_request([words, prompt.sampling_params], pictures, name, caller.lineup)


def visual_request(
    sources: Sequence[Mapping[str, Any]], pictures: Sequence[Path], name: str | None, lineup: Lineup
) -> Request:
    """`sources` together hold the fields of an Ask, by our names or by vLLM-Omni's."""
    values: dict[str, Any] = {}
    for source in sources:
        _gather(source, values)
    if values.get("num_frames") in (1, "1"):  # upstream's way to say "not set"
        del values["num_frames"]
    notes: tuple[str, ...] = ()
    if "ratio" in values:
        preset = Framing.read({key: values.pop(key, None) for key in ("resolution", "ratio")})
        _gather({"size": framing.prompt_size(preset)}, values)
        notes = () if preset.ratio == "1:1" else ("As in vLLM-Omni, the ratio is read as height:width.",)
    request = normalize(Ask.read(values), lineup, pictures, model_name=name)
    return replace(request, notes=(*request.notes, *notes)) if isinstance(request, Generation) else request


def _gather(source: Mapping[str, Any], values: dict[str, Any]) -> None:
    for name, value in source.items():
        if name in _NESTED and isinstance(value, dict):
            _gather(value, values)
        elif value is not None and values.setdefault(_OURS.get(name, name), value) != value:
            raise Refused(f"{name} is given twice, with different values; keep one.")
