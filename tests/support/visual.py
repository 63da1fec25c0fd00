"""Builds the pictures and requests that the visual tests need, and looks into their results."""

import re
from contextlib import contextmanager
from typing import NamedTuple
from unittest import mock

import av
import numpy as np
from PIL import Image, ImageDraw

from backend.engine import events
from backend.features.visual import request
from backend.features.visual.edit import Mask
from backend.features.visual.generation import normalize
from backend.features.visual.options import VisualOptions
from backend.jobs.job import State
from backend.studio import LOCAL
from tests.support.app import eventually
from tests.support.speech import CPU, GPU

LINGBOT = GPU.video()
DIFFUSERS = CPU.image()


def ask_for(output="video", model=LINGBOT, references=(), extends=None, **values):
    return normalize(
        VisualOptions.read({"output": output, "prompt": "A fox", **values}), model, references, extends
    )


def circle(path, size=(1080, 1920)):
    """A red circle in the middle of a white picture."""
    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).circle((size[0] / 2, size[1] / 2), min(size) / 5, fill="red")
    picture.save(path)
    return path


def mask_of(folder, size, box):
    """White in the box."""
    mask = Image.new("L", size)
    mask.paste(255, box)
    mask.save(folder / "mask.png")
    return Mask(folder / "mask.png")


def red_extent(picture):
    """The width and height of what is red."""
    pixels = np.asarray(picture).astype(int)
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1] < 60))
    return np.ptp(columns) + 1, np.ptp(rows) + 1


class Clip(NamedTuple):
    size: tuple[int, int]
    fps: float
    frames: list[np.ndarray]
    plays_on_iphone: bool


def watch(path):
    """Decodes with PyAV, so that our own ffmpeg calls do not judge themselves."""
    data = path.read_bytes()
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        plays = (
            (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
            and stream.width % 2 == stream.height % 2 == 0
            and data.index(b"moov") < data.index(b"mdat")
        )
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
        return Clip((stream.width, stream.height), float(stream.average_rate), frames, plays)


def submit(studio, output="video", references=(), extends=None, model=None, mask=None, **values):
    options = VisualOptions.read({"output": output, "prompt": "A fox", **values})
    return studio.submit(
        request.normalize(options, studio.registry, references, extends, model, mask=mask), LOCAL
    )


def files_of(studio, job):
    """Waits for the job to succeed."""
    job = studio.wait(job.id, LOCAL)
    assert job.state is State.DONE, job.error
    return [studio.file(job.id, name, LOCAL) for name in job.result.files]


def make(studio, *arguments, **values):
    return files_of(studio, submit(studio, *arguments, **values))


def showing(studio, job, pattern):
    """Waits until the job says something that matches, and returns it as it then stood."""

    def matching():
        now = studio.job(job.id, LOCAL)
        assert not now.state.is_final, now.error or f"it ended without saying {pattern}"
        return re.search(pattern, now.detail) and now

    return eventually(matching, 600)


@contextmanager
def steps_taken():
    """The number of each step that a model's process reports, whether or not a job still listens."""
    steps, parse = [], events.parse

    def spy(line):
        if (event := parse(line)) and "step" in event:
            steps.append((event["step"], event["of"]))
        return event

    with mock.patch.object(events, "parse", spy):
        yield steps


def check_cancel_within_two_steps(studio, output, steps, model=None, **values):
    with steps_taken() as taken:
        job = submit(studio, output, model=model, steps=steps, **values)
        shown = showing(studio, job, rf"Step (?!1 )\d+ of {steps} · about .* left")
        studio.cancel(job.id, LOCAL)
        at_cancel = len(taken)
        assert studio.wait(job.id, LOCAL).state is State.CANCELLED
        shortest = {"num_frames": 2} if output == "video" else {}
        make(studio, output, model=model, size="32x32", steps=1, **shortest)  # behind any work that is left
    assert 0 < shown.fraction < 1
    assert sum(of == steps for _, of in taken[at_cancel:]) <= 2
    assert (steps, steps) not in taken
