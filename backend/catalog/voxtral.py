"""Voxtral on vLLM: transcription, and questions about a recording."""

from backend.catalog.model import Family

DEFAULT = "mistralai/Voxtral-Mini-3B-2507"

FAMILY = Family(
    label="Voxtral",
    memory_gib=17,
    flags=("--tokenizer-mode", "mistral", "--config-format", "mistral", "--load-format", "mistral"),
    tight_flags=("--max-model-len", "auto"),
    slots=4,
    # The repository holds the same weights twice; this is Mistral's copy.
    files=("consolidated*.safetensors*", "params.json", "tekken.json"),
)
