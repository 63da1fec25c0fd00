"""Reads a recording for a task: within the host's limit, and off the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from backend.media import audio
from backend.media.audio import SPEECH_RATE, Samples
from backend.media.transcript import clock
from backend.requests.transcription.recording import Recording, check_length
from backend.settings import Settings

Part = TypeVar("Part")


class Reading:
    def __init__(self, recording: Recording, settings: Settings) -> None:
        self.recording, self._settings = recording, settings
        self.seconds = 0.0  # decoded so far

    @contextmanager
    def cut_by(self, cut: Callable[[Iterable[Samples]], Iterator[Part]]) -> Iterator[AsyncIterator[Part]]:
        """Decodes only as far as the parts are asked for, so memory does not grow with length."""
        recording = self.recording
        with audio.stream(recording.path, recording.media, recording.track) as blocks:
            yield _in_thread(cut(self._counted(blocks)))

    def progress(self, done: float) -> tuple[str, float | None]:
        """Such as "12:30 of 40:00", and that as a fraction."""
        if not (total := self.recording.seconds):
            return clock(done), None
        total = max(total, self.seconds)
        return f"{clock(done)} of {clock(total)}", min(done / total, 1)

    def _counted(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        for block in blocks:
            self.seconds += len(block) / SPEECH_RATE
            check_length(self.recording.path.name, self.seconds, self._settings)
            yield block


async def _in_thread(parts: Iterator[Part]) -> AsyncIterator[Part]:
    while (part := await asyncio.to_thread(next, parts, None)) is not None:
        yield part
