"""One small real job for each tab, so that a machine's owner can confirm the install."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from PIL import Image

from backend.engine.hardware import GIB, free_gib
from backend.errors import Refused
from backend.features.speech import request as speech
from backend.features.speech.voice import cloned_voice, make_sample
from backend.features.transcription.options import Options
from backend.features.transcription.request import transcription
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import normalize
from backend.jobs.job import Job
from backend.studio import LOCAL, Studio

SENTENCE = "The studio is ready for its first visitor."
SCENE = {"prompt": "A red boat on a calm lake", "size": "320x192"}


@dataclass(frozen=True)
class SmokeTest:
    name: str
    job: Job | None = None
    skipped: str = ""  # why it cannot be asked for here
    host_gib: float = 0  # the peak of Quartet and all its models
    card_gib: float | None = None  # the peak of the whole card


def smoke_tests(studio: Studio, scratch: Path) -> Iterator[SmokeTest]:
    """The stock voice goes first: its recording is the input of the next two."""
    registry, unchecked = studio.registry, speech.Options(check=False)
    spoken = _attempt(
        studio, "Stock voice", lambda: speech.speech_request(registry, SENTENCE, options=unchecked)
    )
    yield spoken

    def recording() -> Path:
        if not spoken.job or spoken.job.error:
            raise Refused("It needs the stock voice's recording.")
        return studio.file(spoken.job.id, "speech.wav", LOCAL)

    def cloning() -> object:
        voice = cloned_voice(registry, make_sample(studio.settings, recording(), SENTENCE, consent=True))
        return speech.speech_request(registry, "Hello.", voice, options=unchecked)

    def video() -> object:
        if not registry.video().obstacle:
            return normalize(VisualOptions.read(SCENE | {"num_frames": 9, "steps": 4}), registry)
        Image.radial_gradient("L").save(scratch / "photo.png")
        return normalize(
            VisualOptions.read({"pan_zoom": "zoom in", "seconds": 1}), registry, [scratch / "photo.png"]
        )

    yield _attempt(studio, "Transcription", lambda: transcription([recording()], Options(), registry))
    yield _attempt(studio, "Cloned voice", cloning)
    yield _attempt(
        studio,
        "Image",
        lambda: normalize(VisualOptions.read(SCENE | {"output": "image", "steps": 4}), registry),
    )
    yield _attempt(studio, "Video", video)


def _attempt(studio: Studio, name: str, make_request: Callable[[], object]) -> SmokeTest:
    try:
        job = studio.submit(make_request(), LOCAL, attached=True)
    except Refused as error:
        return SmokeTest(name, skipped=str(error))
    gpu, host, card = studio.machine.gpu, 0.0, 0.0
    while not job.state.is_final:
        job = studio.wait(job.id, LOCAL, timeout=0.1)
        host = max(host, _host_gib())
        card = max(card, gpu.gib - free_gib(gpu) if gpu else 0)
    return SmokeTest(name, job, host_gib=host, card_gib=card if gpu else None)


def _host_gib() -> float:
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):  # it has just ended
            total += process.memory_info().rss
    return total / GIB
