"""Whisper: on vLLM with a GPU, on faster-whisper without. Both take transformers checkpoints."""

from backend.catalog.model import Family

# Not the turbo checkpoint, which was not trained to translate.
GPU_DEFAULT = "openai/whisper-large-v3"
CPU_DEFAULT = "openai/whisper-base"
LISTENER_DEFAULT = "openai/whisper-base"

WINDOW_SECONDS = 30  # all that it hears at once
HINT_BYTES = 400  # names and jargon share the decoder's 448 tokens with the transcript

# Its tokenizer spells these scripts a letter or a byte at a time, so 30 s of them overrun the decoder.
_SPELLED_OUT = frozenset("am as bn bo gu hi hy ka km kn lo ml mr my ne pa sa si ta te th yi".split())  # noqa: SIM905

_FILES = ("*.json", "*.txt", "model.safetensors", "model-*.safetensors")
_LEGACY_FILES = ("pytorch_model.bin", "pytorch_model-*.bin")

ON_VLLM = Family(
    label="Whisper", memory_gib=7, weights_gib=3.1, slots=8, files=_FILES, legacy_files=_LEGACY_FILES
)

ON_CPU = Family(
    label="Whisper",
    memory_gib=1.5,
    runner="backend.engine.runners.whisper",
    slots=2,
    files=_FILES,
    legacy_files=_LEGACY_FILES,
    converts=True,
)


def longest_piece(language: str) -> int:
    """The seconds of speech whose text fits in the decoder."""
    return 10 if language in _SPELLED_OUT else WINDOW_SECONDS


def translates(name: str) -> bool:
    """Turbo and distilled checkpoints answer a request for English in the language that they hear."""
    checkpoint = name.lower().rstrip("/").rpartition("/")[2]
    return "turbo" not in checkpoint and not checkpoint.startswith("distil-")
