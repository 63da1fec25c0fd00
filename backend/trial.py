"""One small real job for each tab, so that a machine's owner can confirm the install."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from PIL import Image

from backend.engine.hardware import GIB, free_gib
from backend.errors import Refused
from backend.jobs.job import Job
from backend.requests.speech import request as speech
from backend.requests.speech.voice import cloned_voice, make_sample
from backend.requests.transcription.options import Options
from backend.requests.transcription.transcription import transcription
from backend.requests.visual.ask import Ask
from backend.requests.visual.request import normalize
from backend.studio import LOCAL, Studio

SENTENCE = "The studio is ready for its first visitor."
SCENE = {"prompt": "A red boat on a calm lake", "resolution": "192p", "ratio": "16:9"}


@dataclass(frozen=True)
class Trial:
    name: str
    job: Job | None = None
    skipped: str = ""  # why it cannot be asked for here
    host_gib: float = 0  # the peak of Quartet and all its models
    card_gib: float | None = None  # the peak of the whole card


def trials(studio: Studio, scratch: Path) -> Iterator[Trial]:
    """The stock voice goes first: its recording is the input of the next two."""
    lineup, unchecked = studio.lineup, speech.Options(check=False)
    spoken = _attempt(
        studio, "Stock voice", lambda: speech.speech_request(lineup, SENTENCE, options=unchecked)
    )
    yield spoken

    def recording() -> Path:
        if not spoken.job or spoken.job.error:
            raise Refused("It needs the stock voice's recording.")
        return studio.file(spoken.job.id, "speech.wav", LOCAL)

    def cloning() -> object:
        voice = cloned_voice(lineup, make_sample(studio.settings, recording(), SENTENCE, consent=True))
        return speech.speech_request(lineup, "Hello.", voice, options=unchecked)

    def video() -> object:
        if lineup.generates_video:
            return normalize(Ask.read(SCENE | {"num_frames": 9, "steps": 4}), lineup)
        Image.radial_gradient("L").save(scratch / "photo.png")
        return normalize(Ask.read({"pan_zoom": "zoom in", "seconds": 1}), lineup, [scratch / "photo.png"])

    yield _attempt(studio, "Transcription", lambda: transcription([recording()], Options(), lineup))
    yield _attempt(studio, "Cloned voice", cloning)
    yield _attempt(
        studio, "Image", lambda: normalize(Ask.read(SCENE | {"output": "image", "steps": 4}), lineup)
    )
    yield _attempt(studio, "Video", video)


def _attempt(studio: Studio, name: str, make_request: Callable[[], object]) -> Trial:
    try:
        job = studio.submit(make_request(), LOCAL, attached=True)
    except Refused as error:
        return Trial(name, skipped=str(error))
    gpu, host, card = studio.machine.gpu, 0.0, 0.0
    while not job.state.is_final:
        job = studio.wait(job.id, LOCAL, timeout=0.1)
        host = max(host, _host_gib())
        card = max(card, gpu.gib - free_gib(gpu) if gpu else 0)
    return Trial(name, job, host_gib=host, card_gib=card if gpu else None)


def _host_gib() -> float:
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):  # it has just ended
            total += process.memory_info().rss
    return total / GIB
