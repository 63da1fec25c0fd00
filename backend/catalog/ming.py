"""Ming-omni-tts on vLLM-Omni: cloned voices."""

from dataclasses import replace

from backend.catalog.model import Family, Model
from backend.catalog.speech import Abilities

DEFAULT = "inclusionAI/Ming-omni-tts-0.5B"

FAMILY = Family(label="Ming-omni-tts", memory_gib=8, weights_gib=3, flags=("--omni",), stages=(0.6, 0.4))

ABILITIES = Abilities(
    rate=44100,
    controls=("emotion", "speed", "pitch", "dialect", "description"),
    longest_reference=30,
    reads_transcript=True,
    takes_embedding=True,
    speaks_podcasts=True,
)

EMBEDDING_SIZE = 192
EMBEDDING_RATE = 16000
TOKEN_SECONDS = 0.32
MIN_TOKENS = 5  # fewer kills the server
MAX_TOKENS = 4096
CONTEXT_TOKENS = 8192  # speech stops here without an error
MAX_INSTRUCTIONS = 500  # characters of JSON

# The model was trained on Chinese keys and values, and drops any other key without a word.
KEYS = {"emotion": "情感", "speed": "语速", "pitch": "基频", "dialect": "方言", "description": "风格"}
CHOICES = {
    "emotion": {"happy": "高兴", "angry": "愤怒", "sad": "悲伤"},
    "speed": {"slow": "慢速", "medium": "中速", "fast": "快速"},
    "pitch": {"low": "低", "medium": "中", "high": "高"},
    "dialect": {"cantonese": "广粤话"},
}

ENCODER = Family(
    label="Ming's speaker encoder",
    memory_gib=0.5,
    runner="backend.engine.runners.campplus",
    files=("campplus.onnx",),
)


def encoder(model: Model) -> Model:
    """The CAM++ network that ships inside a checkpoint. It runs here, wherever the checkpoint runs."""
    return replace(model, family=ENCODER, slots=1, url=None, flags=(), gib=None)
