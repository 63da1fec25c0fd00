"""Work that takes no model queues for the CPU, counts, and ends with the app."""

import asyncio
import subprocess
import sys

import pytest

from backend.errors import Busy
from backend.features.visual import pan_zoom
from backend.features.visual.options import VisualOptions
from backend.jobs import work as work_module
from backend.jobs.job import Result, State
from backend.settings import Settings
from backend.studio import Studio
from tests.support.app import ROOT, eventually
from tests.support.scripted import Scripted, ended, is_alive, now, submit

SLOTS = work_module._CPU_SLOTS


def test_encoders_take_turns_by_visitor_and_hold_up_no_mix(tmp_path, model):
    started, gates = [], {}

    async def encode(request, work):
        async with work.cpu_turn(request.steps[0]):
            started.append(work.job.id)
            await gates.setdefault(work.job.id, asyncio.Event()).wait()
        return Result()

    with Studio(Settings(data_dir=tmp_path / "data"), {Scripted: encode}) as studio:
        anns = [submit(studio, model, "video") for _ in range(SLOTS + 2)]
        bobs, mix = submit(studio, model, "video", owner="bob"), submit(studio, model, "sound")
        eventually(lambda: mix.id in started)
        assert started == [job.id for job in (*anns[:SLOTS], mix)]
        assert now(studio, bobs).state is State.QUEUED
        studio.cancel(anns[0].id, "ann")
        assert eventually(lambda: started[SLOTS + 1 :]) == [bobs.id]


def test_a_pan_and_zoom_counts_against_the_hour(tmp_path, photo):
    request = pan_zoom.normalize(
        VisualOptions.read({"output": "video", "size": "64x64", "num_frames": 5}), [photo]
    )
    with Studio(Settings(data_dir=tmp_path / "data", hourly_minutes=1e-5)) as studio:
        assert ended(studio, studio.submit(request, "ann")).state == "done"
        with pytest.raises(Busy, match="used this hour's"):
            studio.submit(request, "ann")


ENCODES_FOR_EVER = """
import asyncio
from backend.media import ffmpeg

async def main():
    async with ffmpeg.started("-re", "-f", "lavfi", "-i", "color=s=16x16", "-f", "null", "-") as process:
        print(process.pid, flush=True)
        await process.wait()

asyncio.run(main())
"""


def test_ffmpeg_does_not_outlive_a_killed_app():
    with subprocess.Popen([sys.executable, "-c", ENCODES_FOR_EVER], cwd=ROOT, stdout=subprocess.PIPE) as app:
        pid = int(app.stdout.readline())
        assert is_alive(pid)
        app.kill()
    eventually(lambda: not is_alive(pid))
