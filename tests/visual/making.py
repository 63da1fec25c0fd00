"""Builds the pictures and requests that the visual tests need, and looks into their results."""

from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageDraw

from backend.catalog import diffusers, lingbot
from backend.catalog.model import Model
from backend.requests.visual.ask import Ask
from backend.requests.visual.generation import normalize

LINGBOT = Model(lingbot.FAMILY, lingbot.DEFAULT)
DIFFUSERS = Model(diffusers.FAMILY, diffusers.DEFAULT)


def ask_for(output="video", model=LINGBOT, references=(), extends=None, **values):
    return normalize(Ask.read({"output": output, "prompt": "A fox", **values}), model, references, extends)


def circle(path, size=(1080, 1920)):
    """A red circle in the middle of a white picture."""
    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).circle((size[0] / 2, size[1] / 2), min(size) / 5, fill="red")
    picture.save(path)
    return path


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
