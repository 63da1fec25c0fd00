"""Ming-omni-tts on vLLM-Omni: cloned voices."""

from backend.catalog.model import Family

DEFAULT = "inclusionAI/Ming-omni-tts-0.5B"

FAMILY = Family(label="Ming-omni-tts", memory_gib=8, flags=("--omni",), stages=(0.6, 0.4))
