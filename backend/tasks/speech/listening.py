"""What the small CPU Whisper hears in a line or a clip."""

import asyncio

from backend.catalog.model import Model
from backend.engine.clients.recognizer import Recognizer
from backend.jobs.work import Work
from backend.media.audio import SPEECH_RATE, Samples
from backend.media.pauses import pieces
from backend.media.transcript import join_lines

WINDOW_SECONDS = 30.0  # what Whisper hears at once


async def hear(samples: Samples, language: str, listener: Model, work: Work) -> str:
    """An empty `language` is detected."""
    parts = [samples]
    if len(samples) > WINDOW_SECONDS * SPEECH_RATE:
        parts = await asyncio.to_thread(
            lambda: [piece.samples for piece in pieces([samples], WINDOW_SECONDS)]
        )
    texts = []
    for part in parts:
        async with work.turn(listener, Recognizer) as recognizer:
            texts.append((await recognizer.transcribe(part, language=language)).text)
    return join_lines(texts)
