"""Serves a diffusers text-to-image pipeline on the CPU or Apple's GPU, behind vLLM-Omni's image route."""

import base64
from functools import partial
from pathlib import Path
from typing import Any

import torch
from diffusers import AutoPipelineForText2Image

from backend.engine.events import emit
from backend.engine.model import Model
from backend.engine.runner import Call, Handlers, serve
from backend.media import pictures


def load(folder: Path, _: Model) -> Handlers:
    device = "mps" if torch.backends.mps.is_available() else "cpu"
    # Half precision is slow on a CPU, and gives black pictures on some Macs.
    pipeline = AutoPipelineForText2Image.from_pretrained(folder, torch_dtype=torch.float32).to(device)
    pipeline.set_progress_bar_config(disable=True)
    return {"/v1/images/generations": partial(_paint, pipeline)}


def _paint(pipeline: Any, call: Call) -> dict[str, Any]:
    steps = call.fields["num_inference_steps"]
    width, height = map(int, call.fields["size"].split("x"))

    def after_step(_pipeline: object, index: int, _timestep: object, tensors: object) -> object:
        emit(step=min(index + 1, steps), of=steps)  # some schedulers add a step of their own
        call.check()
        return tensors

    emit(step=0, of=steps)
    output = pipeline(
        prompt=call.fields["prompt"],
        width=width,
        height=height,
        num_inference_steps=steps,
        guidance_scale=call.fields["guidance_scale"],
        generator=torch.Generator("cpu").manual_seed(call.fields["seed"]),  # the same noise on any device
        callback_on_step_end=after_step,
    )
    if any(getattr(output, "nsfw_content_detected", None) or ()):
        raise ValueError("its safety checker withheld this picture")  # it has put a black one in its place
    return {"data": [{"b64_json": base64.b64encode(pictures.encode(output.images[0])).decode()}]}


if __name__ == "__main__":
    serve(load)
