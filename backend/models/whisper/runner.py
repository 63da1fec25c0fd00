"""Whisper on the CPU. It answers vLLM's routes, and two of its own: for languages and word times."""

import ctypes
import os
import platform
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from backend.engine.hardware import usable_cores
from backend.engine.model import Model
from backend.engine.runner import Call, Handler, Handlers, serve, without_pyav

if TYPE_CHECKING:
    from backend.models.whisper.inference import Clip

_MOST_CORES = 16


def convert(source: Path, target: Path) -> None:
    from backend.models.whisper import conversion

    conversion.convert(source, target)


def load(folder: Path, model: Model) -> Handlers:
    from backend.models.whisper.inference import Whisper

    cores = min(usable_cores(), _MOST_CORES)
    whisper = Whisper(folder, cores, workers=min(model.slots, cores))

    def hear(call: Call, task: str = "transcribe") -> "Clip":
        clip = whisper.hear(call.samples(), call.fields.get("language"), task)
        call.check()
        return clip

    def transcribe(call: Call, task: str) -> dict[str, Any]:
        clip = hear(call, task)
        reading = whisper.write(
            clip, call.fields.get("prompt", ""), call.check, call.fields.get("expected", "")
        )
        words = reading.words() if "timestamp_granularities[]" in call.fields else []
        return {
            "text": reading.text,
            "language": clip.language,
            "confidence": clip.confidence,
            "words": [*map(asdict, words)],
        }

    def identify(call: Call) -> dict[str, Any]:
        language, chance = whisper.identify(call.samples(), "quickly" in call.fields)
        return {"text": "", "language": language, "confidence": chance}

    def align(call: Call) -> dict[str, Any]:
        clip, text = hear(call, call.fields["task"]), call.fields["text"]
        words = whisper.align(clip, text)
        return {"text": text, "confidence": clip.confidence, "words": [*map(asdict, words)]}

    def in_turn(handler: Handler, call: Call) -> dict[str, Any] | bytes:
        with whisper.turn():
            call.check()
            return handler(call)

    return {
        "/v1/audio/transcriptions": partial(in_turn, partial(transcribe, task="transcribe")),
        "/v1/audio/translations": partial(in_turn, partial(transcribe, task="translate")),
        "/v1/audio/languages": partial(in_turn, identify),
        "/v1/audio/alignments": partial(in_turn, align),
        "/detokenize": lambda call: {"prompt": whisper.detokenize(call.fields["tokens"])},
    }


def _without_torch() -> None:
    """Hides torch and transformers from faster-whisper's imports, where they cost seconds and 300 MB."""
    sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]


def _keep_freed_memory() -> None:
    """Stops glibc from returning each layer's buffers, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8  # from malloc.h
        for option, value in ((trim_threshold, 2**30), (mmap_max, 0), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(option, value)


if __name__ == "__main__":
    _keep_freed_memory()
    _without_torch()
    without_pyav()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    serve(load)
