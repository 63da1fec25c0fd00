"""LingBot-Video on vLLM-Omni: images and video."""

from dataclasses import replace
from pathlib import Path

from backend.catalog.model import Family
from backend.catalog.painting import Painting, Preset

DEFAULT = "robbyant/lingbot-video-dense-1.3b"
DOWNLOAD_GB = 12

FAMILY = Family(
    label="LingBot-Video",
    memory_gib=28,
    weights_gib=12,
    flags=("--omni", "--model-class-name", "LingBotVideoPipeline"),
    stages=(),
    turn_seconds=160,
    tight_flags=("--vae-use-tiling",),
    # A stock remote server shows no progress for a whole clip.
    stall_seconds=3600,
)

FPS = 24
FRAMES = 121
FRAME_STRIDE = 4  # lengths are 4n+1
SIDE_STRIDE = 16
MAX_PICTURE_RATIO = 200  # its vision encoder fails on anything thinner

# The short side, then the long side at 16:9 and at 4:3.
RESOLUTIONS = {
    "192p": (192, 320, 256),
    "480p": (480, 832, 640),
    "720p": (736, 1280, 960),
    "1080p": (1088, 1920, 1440),
    "2k": (1440, 2560, 1920),
    "4k": (2176, 3840, 2880),
}


def _terms(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


# The authors' negative prompt (Apache-2.0), which a request can only replace whole.
_VIDEO_NEGATIVE = {
    "visual_quality": _terms(
        "low quality, worst quality, blurry, pixelated, jpeg artifacts, low resolution, unstable color, "
        "color flicker, underexposed, overexposed, invisible subject, subject hidden in darkness"
    ),
    "artistic_style": _terms("painting, illustration, drawing, cartoon, 3d render, cgi, sketch, digital art"),
    "composition_and_content": _terms(
        "text, watermark, signature, logo, subtitles, pillarboxed, side bars, "
        "portrait image in landscape frame"
    ),
    "temporal_and_motion_stability": _terms(
        "flickering, jittery, motion blur, temporal inconsistency, warping, morphing, incoherent motion, "
        "unnatural movement, static object with sudden jump, frame-to-frame inconsistency"
    ),
    "material_and_structure": _terms(
        "plastic-like glass, unrealistic texture, deformed bottle, liquid freezing improperly, "
        "distorted reflections"
    ),
}
_ONLY_IN_VIDEO = _terms("unstable color, color flicker, subtitles, liquid freezing improperly")
_IMAGE_NEGATIVE = {
    group: tuple(term for term in terms if term not in _ONLY_IN_VIDEO)
    for group, terms in _VIDEO_NEGATIVE.items()
    if group != "temporal_and_motion_stability"
}

# "Final" is the authors' own setting. The server's defaults differ, so we always send every value.
VIDEO = Painting(
    presets={"draft": Preset("192p", steps=20), "final": Preset("480p", steps=40)},
    ratio="16:9",
    guidance=3,
    max_steps=200,
    shift=3,
    negative=_VIDEO_NEGATIVE,
    structured=True,
)
IMAGE = replace(
    VIDEO,
    presets={"draft": Preset("480p", steps=12), "final": Preset("480p", steps=40)},
    negative=_IMAGE_NEGATIVE,
)


# Published peaks without VAE tiling, by the pixels in all frames.
_SMALL_PIXELS, _SMALL_GIB = 320 * 192 * 9, 14.2
_LARGE_PIXELS, _LARGE_GIB = 832 * 480 * 121, 27.1
_LEFT_BY_TILING = 0.4  # of the growth between them; our assumption, not a measurement


def fits(size: tuple[int, int], frames: int, card_gib: float) -> bool:
    """An estimate. The engine tiles the VAE on a card with less than the family's memory."""
    gib_per_pixel = (_LARGE_GIB - _SMALL_GIB) / (_LARGE_PIXELS - _SMALL_PIXELS)
    growth = gib_per_pixel * max(0, size[0] * size[1] * frames - _SMALL_PIXELS)
    return _SMALL_GIB + growth * (_LEFT_BY_TILING if card_gib < FAMILY.memory_gib else 1) <= card_gib


def is_named(name: str) -> bool:
    """Whether a hub name or a folder is a LingBot checkpoint."""
    index = Path(name, "model_index.json")
    return b"LingBot" in index.read_bytes() if index.is_file() else "lingbot" in name.lower()
