"""Qwen3-TTS on vLLM-Omni: cloning in ten languages, and a voice from a description."""

from dataclasses import replace

from backend.models.qwen3_tts.client import LANGUAGES, TOKEN_SECONDS, Qwen3Client
from backend.models.roles.speech import SpeechFamily

CLONING = SpeechFamily(
    label="Qwen3-TTS",
    roles=("clone",),
    default="Qwen/Qwen3-TTS-12Hz-1.7B-Base",
    licence="Apache-2.0",
    download_gb=(("1.7B", 4.5), ("0.6B", 2.5)),
    marks=(("config.json", r'"tts_model_type":\s*"base"'),),
    names="qwen3.tts.*base",
    memory_gib=10,
    cache_gib=(1, 0.5),
    capability=(8, 0),
    flags=("--omni",),
    stages=(0.65, 0.35),
    client=Qwen3Client,
    rate=24000,
    token_seconds=TOKEN_SECONDS,
    longest_reference=20,
    reads_transcript=True,
    languages=LANGUAGES,
)
DESIGN = replace(
    CLONING,
    label="Qwen3-TTS VoiceDesign",
    roles=("design",),
    default="Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign",
    marks=(("config.json", r'"tts_model_type":\s*"voice_design"'),),
    names="qwen3.tts.*design",
)
FAMILIES = (CLONING, DESIGN)
