"""Someone else's vLLM-Omni server: it tells no steps, and computes on after a cancel."""

import httpx
import psutil
import pytest

from backend.jobs.job import State
from backend.settings import Settings
from backend.studio import LOCAL, Studio
from tests.support.app import eventually
from tests.support.visual import make, showing, submit, watch
from tests.vllm.stock import stock_lingbot

KEY = "the-key"
CLIP = {"size": "96x64", "num_frames": 9, "fps": 8}


@pytest.fixture(scope="module")
def stock(checkpoints, tmp_path_factory):
    with stock_lingbot(checkpoints, tmp_path_factory.mktemp("stock"), "--api-key", KEY) as stock:
        stock.wait_until_up()
        yield stock


@pytest.fixture(scope="module")
def studio(stock, tmp_path_factory):
    video = {"url": f"{stock.url}/v1", "key": KEY}
    with Studio(Settings(data_dir=tmp_path_factory.mktemp("remote"), video=video)) as studio:
        yield studio


def stored_on(stock):
    return httpx.get(f"{stock.url}/v1/videos", headers={"Authorization": f"Bearer {KEY}"}).json()["data"]


def computed_by(stock):
    """Processor seconds, which do not depend on how busy the machine is."""
    parent = psutil.Process(stock.process.pid)
    return sum(process.cpu_times().user for process in (parent, *parent.children(recursive=True)))


def test_it_makes_images_and_video_and_keeps_neither(studio, stock):
    assert make(studio, "image", size="64x48", steps=1)
    clip = watch(make(studio, steps=2, **CLIP)[0])
    assert (clip.size, len(clip.frames), clip.fps, clip.plays_on_iphone) == ((96, 64), 9, 8, True)
    assert stored_on(stock) == []


def test_it_shows_an_estimate_and_a_cancel_keeps_the_slot_until_it_is_free(studio, stock):
    make(studio, steps=2, **CLIP)
    at_start, job = computed_by(stock), submit(studio, steps=200, **CLIP)
    showing(studio, job, r"Estimated from earlier jobs · about .* left")
    eventually(lambda: computed_by(stock) > at_start + 0.5)

    assert studio.cancel(job.id, LOCAL).state is State.CANCELLING
    at_cancel = computed_by(stock)
    assert studio.wait(job.id, LOCAL).state is State.CANCELLED
    at_release = computed_by(stock)
    make(studio, "image", size="16x16", steps=1)  # it would have to wait for whatever is left

    assert computed_by(stock) - at_release < (at_release - at_cancel) / 3
    assert stored_on(stock) == []
