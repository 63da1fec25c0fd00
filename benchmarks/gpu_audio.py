"""How fast one script and one recording go through their model, and how busy they keep it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx
import numpy as np

from backend.engine.model import Model
from backend.engine.server import Server
from backend.errors import ModelError
from backend.features.speech import request as speech
from backend.features.speech.voice import cloned_voice, make_sample
from backend.features.transcription.options import Options
from backend.features.transcription.request import transcription
from backend.media import audio, mix
from benchmarks.gpu_bench import Bench, Row

CLIP = Path(__file__).parents[1] / "assets/examples/keeper.mp3"
SCRIPT = Path(__file__).with_name("speech_script.txt").read_text(encoding="utf-8").splitlines()
# Random weights never stop by themselves. This is about 30 s of English.
RANDOM_SAMPLING = (("max_completion_tokens", 100),)


def script(bench: Bench, lines: int) -> tuple[Row, Row]:
    """The start's figures, and the job's."""
    registry = bench.studio.registry
    voice = cloned_voice(registry, make_sample(registry.settings, CLIP, consent=True))

    def request(rows: list[str]) -> speech.SpeechRequest:
        text = "\n".join(row.partition(": ")[2] for row in rows)
        return speech.speech_request(registry, text, voice, options=speech.Options(check=False, takes=1))

    start = bench.start(voice.model, lambda: bench.run(request(["Ben: Hello there."])))
    asked = request(SCRIPT[:lines])
    return start, _job(bench, voice.model, asked, lambda replies: sum(map(mix.wav_seconds, replies)))


def recording(bench: Bench, model: Model, seconds: int, is_real: bool) -> tuple[Row, Row]:
    """The start's figures, and the job's."""
    sampling = () if is_real else RANDOM_SAMPLING
    options = Options(model=model.name, language="en", word_times=False, sampling=sampling)

    def request(length: int) -> object:
        samples = np.resize(audio.decode(CLIP), length * audio.SPEECH_RATE)
        # Without the noise, vLLM would find the clip's repeats in its cache.
        samples += np.random.default_rng(length).normal(0, 1e-3, len(samples)).astype(samples.dtype)
        path = bench.studio.settings.data_dir / f"{length}.wav"
        path.write_bytes(audio.wav_bytes(samples))
        return transcription([path], options, bench.studio.registry)

    first, asked = request(5), request(seconds)
    return bench.start(model, lambda: bench.run(first)), _job(bench, model, asked, lambda _: seconds)


def covered(spans: list[tuple[float, float]]) -> float:
    """The time in which at least one span is open."""
    total, reached = 0.0, -np.inf
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def _job(bench: Bench, model: Model, request: object, sound: Callable[[list[bytes]], float]) -> Row:
    """`sound` gives the seconds of audio from the server's replies."""
    spans, replies, failures, send = [], [], [], Server.request

    async def timed(server: Server, *arguments: Any, **options: Any) -> httpx.Response:
        if server.model != model:
            return await send(server, *arguments, **options)
        began = time.perf_counter()
        try:
            response = await send(server, *arguments, **options)
        except ModelError as error:
            failures.append(error)
            raise
        spans.append((began, time.perf_counter()))
        replies.append(response.content)
        return response

    with patch.object(Server, "request", timed), bench.meter.reading() as job:
        bench.run(request)
    if failures:  # a script is done even if some of its lines failed
        raise failures[0]
    return {
        "Calls": len(spans),
        "Audio, s": sound(replies),
        "Job, s": job.seconds,
        "Times real time": sound(replies) / job.seconds,
        "A call open, %": 100 * covered(spans) / job.seconds,
        "Calls open, mean": sum(end - start for start, end in spans) / job.seconds,
        "Slots": model.slots,
        "Card busy, %": job.utilization,
        "Peak, GiB": max(job.gib),
    }
