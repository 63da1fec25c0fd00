"""A few-step diffusers model: images on a machine without a GPU."""

from backend.catalog.model import Family
from backend.catalog.painting import Painting, Preset

# MIT-licensed and ungated; four steps, with guidance distilled in, so a step is one pass and not two.
DEFAULT = "SimianLuo/LCM_Dreamshaper_v7"
DOWNLOAD_GB = 5.5

FAMILY = Family(
    label="Diffusers",
    memory_gib=8,
    runner="backend.engine.runners.diffusers",
    # Repositories also hold ONNX, half-precision and single-file copies, which we would never load.
    files=("*.json", "*.txt", "*/*.model", "*/*model.safetensors", "*/*model-0*.safetensors"),
    # One step of a large picture on a laptop.
    stall_seconds=900,
)

IMAGE = Painting(
    presets={"draft": Preset("480p", steps=2), "final": Preset("480p", steps=4)},
    ratio="1:1",
    guidance=8,
    max_steps=50,
)
