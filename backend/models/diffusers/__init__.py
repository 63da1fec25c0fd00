"""Any diffusers text-to-image pipeline: images on a machine without a GPU."""

from backend.models.roles.visual import Abilities, Preset, VisualFamily

_IMAGE = Abilities(
    presets={"draft": Preset("480p", steps=2), "final": Preset("480p", steps=4)},
    ratio="1:1",
    guidance=8,
    max_steps=50,
)

FAMILY = VisualFamily(
    label="Diffusers",
    roles=("image",),
    # MIT-licensed and ungated; four steps, with guidance distilled in, so a step is one pass and not two.
    default="SimianLuo/LCM_Dreamshaper_v7",
    download_gb=(("LCM_Dreamshaper", 5.5),),
    marks=(("model_index.json", "_class_name"),),
    is_generic=True,
    # Repositories also hold ONNX, half-precision and single-file copies, which we would never load.
    files=("*.json", "*.txt", "*/*.model", "*/*model.safetensors", "*/*model-0*.safetensors"),
    outputs={"image": _IMAGE},
    memory_gib=8,
    runner=f"{__name__}.runner",
    stall_seconds=900,  # one step of a large picture on a laptop
)
FAMILIES = (FAMILY,)
