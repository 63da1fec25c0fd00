"""pocket-tts: cloned voices on a machine without a GPU."""

from backend.catalog.model import Family

DEFAULT = "kyutai/pocket-tts"

FAMILY = Family(label="pocket-tts", memory_gib=1.5, runner="backend.engine.runners.pocket")
