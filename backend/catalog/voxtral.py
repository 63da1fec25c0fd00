"""Voxtral on vLLM: transcription, and questions about a recording."""

import math

from backend.catalog.model import Family

DEFAULT = "mistralai/Voxtral-Mini-3B-2507"

FAMILY = Family(
    label="Voxtral",
    memory_gib=17,
    weights_gib=9.5,
    flags=("--tokenizer-mode", "mistral", "--config-format", "mistral", "--load-format", "mistral"),
    tight_flags=("--max-model-len", "auto"),
    slots=8,
    # The repository holds the same weights twice; this is Mistral's copy.
    files=("consolidated*.safetensors*", "params.json", "tekken.json"),
)

LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "it", "nl", "pt")

SAMPLING_RATE = 16_000
FRAME_RATE = 12.5  # audio tokens a second
CHUNK_SECONDS = 30  # a clip is padded to a whole number of these
CLIP_SECONDS = 600  # the longest that vLLM decodes
CLIPS = 5  # in one message
ANSWER_TOKENS = 2048
QUESTION_CHARACTERS = 1000
_FRAMING_TOKENS = 16  # those that open and close the message and its clips


def audio_tokens(samples: int) -> int:
    """What one clip takes of the context."""
    chunk = CHUNK_SECONDS * SAMPLING_RATE
    return math.ceil(math.ceil(samples / chunk) * chunk / (SAMPLING_RATE // FRAME_RATE))


def seconds_beside(question: str, context: int) -> int:
    """The most audio that fits in a context with a question and its answer. No token is under a byte."""
    free = context - ANSWER_TOKENS - _FRAMING_TOKENS - len(question.encode())
    chunks = max(0, free // audio_tokens(CHUNK_SECONDS * SAMPLING_RATE))
    return min(chunks * CHUNK_SECONDS, CLIPS * CLIP_SECONDS)
