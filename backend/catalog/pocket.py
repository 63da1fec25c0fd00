"""pocket-tts: cloned voices on a machine without a GPU."""

from backend.catalog.model import Family
from backend.catalog.speech import Abilities

DEFAULT = "kyutai/pocket-tts"
RELEASE = "english_2026-10"  # names both a configuration in the library and its weights
WEIGHTS = f"languages/{RELEASE}/model.safetensors"

FAMILY = Family(
    label="pocket-tts",
    memory_gib=1.5,
    runner="backend.engine.runners.pocket",
    files=(WEIGHTS, "pocket.yaml", "model.safetensors", "tokenizer.*"),
)

ABILITIES = Abilities(rate=24000, longest_reference=30)

LOGIN = (
    "Cloning without a GPU needs a Hugging Face login; accept the terms at "
    f"https://huggingface.co/{DEFAULT}, then set HF_TOKEN and start Quartet again."
)
