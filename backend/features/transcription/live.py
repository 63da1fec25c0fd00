"""Live captions. The page holds the recording, and sends only its unsettled end, again and again.

Each sending is a short job, so it takes its turn in the queue and counts against the visitor's time.
"""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from backend.errors import Refused
from backend.features.tasks import task
from backend.features.transcription.options import language_code
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio.pauses import speech_spans
from backend.media.audio.samples import SPEECH_RATE
from backend.media.captions.transcript import Word, join_words, loop_in, spread_words
from backend.models.registry import Registry
from backend.models.roles.transcription import Transcriber, TranscriptionClient

MOST_BYTES = 2 * 25 * SPEECH_RATE
_PAUSE = 0.6  # seconds of silence, after which all that was said is settled
# Sound that is longer than the first is settled, but for the second. Both are seconds.
_LONGEST, _UNSURE = 8, 2


@dataclass(frozen=True)
class LiveTranscription:
    kind: ClassVar = "LiveHearing"
    title: ClassVar = "Live captions"

    model: Transcriber
    samples: Path  # 16-bit, at 16 kHz
    language: str


def live_transcription(samples: Path, language: str, registry: Registry) -> LiveTranscription:
    if samples.stat().st_size > MOST_BYTES:
        raise Refused("That is too much sound at once; reload the page.")
    return LiveTranscription(registry.live().required(), samples, language_code(language))


@task
async def transcribe_live(request: LiveTranscription, work: Work) -> Result:
    """Returns JSON as text: the `settled` and `unsettled` words, and the `seconds` not to send again."""
    samples = (np.fromfile(request.samples, "<i2") / 32768).astype(np.float32)
    seconds, spans = len(samples) / SPEECH_RATE, await asyncio.to_thread(speech_spans, samples)
    words: tuple[Word, ...] = ()
    # Whisper finds words in any noise. The page's first call is empty, and only loads the model.
    if spans or not len(samples):
        async with work.turn(request.model, TranscriptionClient) as recognizer:
            if spans:
                heard = await recognizer.transcribe(
                    samples, language=request.language, word_times=seconds > _LONGEST
                )
                words = heard.words or spread_words(heard.text, 0, seconds)
    if loop := loop_in(words):
        words = words[: loop.start + 1]
    count, until = settled(words, spans[-1][1] if spans else 0, seconds)
    said = {"settled": join_words(words[:count]), "seconds": until, "unsettled": join_words(words[count:])}
    return Result(text=json.dumps(said))


def settled(words: tuple[Word, ...], speech_ends: float, seconds: float) -> tuple[int, float]:
    """Returns how many of the words will not change, and the time up to which they are settled."""
    if seconds - speech_ends >= _PAUSE:
        return len(words), seconds - _PAUSE / 2  # the next word may just be starting
    if seconds <= _LONGEST:
        return 0, 0
    count = sum(word.end <= seconds - _UNSURE for word in words)
    return count, words[count - 1].end if count else seconds - _UNSURE
