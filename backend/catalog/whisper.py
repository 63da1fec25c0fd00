"""Whisper: on vLLM with a GPU, on faster-whisper without. Both take transformers checkpoints."""

from backend.catalog.model import Family

GPU_DEFAULT = "openai/whisper-large-v3-turbo"
CPU_DEFAULT = "openai/whisper-base"
LISTENER_DEFAULT = "openai/whisper-base"

_FILES = ("*.json", "*.txt", "model.safetensors", "model-*.safetensors")
_LEGACY_FILES = ("pytorch_model.bin", "pytorch_model-*.bin")

ON_VLLM = Family(label="Whisper", memory_gib=5, slots=4, files=_FILES, legacy_files=_LEGACY_FILES)

ON_CPU = Family(
    label="Whisper",
    memory_gib=1.5,
    runner="backend.engine.runners.whisper",
    slots=2,
    files=_FILES,
    legacy_files=_LEGACY_FILES,
    converts=True,
)
