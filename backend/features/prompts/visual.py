"""A prompt for an image or a video, with vLLM-Omni's names for the settings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from backend.errors import Refused
from backend.features.prompts.caller import Caller
from backend.features.prompts.forms import Prompt
from backend.features.visual import framing
from backend.features.visual.edit import Mask
from backend.features.visual.generation import Generation
from backend.features.visual.options import Framing, VisualOptions
from backend.features.visual.request import Request, model_for, normalize
from backend.models.registry import Registry
from backend.models.roles.visual import Output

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
    return visual_request([words, prompt.sampling_params], pictures, name, caller.registry)


def visual_request(
    sources: Sequence[Mapping[str, Any]],
    pictures: Sequence[Path],
    name: str | None,
    registry: Registry,
    mask: Mask | None = None,
) -> Request:
    """`sources` together hold the fields of VisualOptions, by our names or by vLLM-Omni's."""
    values: dict[str, Any] = {}
    for source in sources:
        _gather(source, values)
    if values.get("num_frames") in (1, "1"):  # upstream's way to say "not set"
        del values["num_frames"]
    notes: tuple[str, ...] = ()
    if "ratio" in values:
        preset = Framing.read({key: values.pop(key, None) for key in ("resolution", "ratio")})
        output: Output = "image" if values.get("output") == "image" else "video"
        can = model_for(output, name, registry).family.outputs[output]
        _gather({"size": framing.prompt_size(preset, can)}, values)
        notes = () if preset.ratio == "1:1" else ("As in vLLM-Omni, the ratio is read as height:width.",)
    request = normalize(VisualOptions.read(values), registry, pictures, model_name=name, mask=mask)
    return replace(request, notes=(*request.notes, *notes)) if isinstance(request, Generation) else request


def _gather(source: Mapping[str, Any], values: dict[str, Any]) -> None:
    for name, value in source.items():
        if name in _NESTED and isinstance(value, dict):
            _gather(value, values)
        elif value is not None and values.setdefault(_OURS.get(name, name), value) != value:
            raise Refused(f"{name} is given twice, with different values; keep one.")
