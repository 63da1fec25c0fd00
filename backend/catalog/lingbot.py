"""LingBot-Video on vLLM-Omni: images and video."""

from backend.catalog.model import Family

DEFAULT = "robbyant/lingbot-video-dense-1.3b"

FAMILY = Family(
    label="LingBot-Video",
    memory_gib=28,
    flags=("--omni", "--model-class-name", "LingBotVideoPipeline"),
    stages=(),
    tight_flags=("--vae-use-tiling",),
    # A stock remote server shows no progress for a whole clip.
    stall_seconds=3600,
)
