"""From `./run` to a page that answers, and the memory that it holds before any model loads."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.app import ROOT, serving

RUNS = 5


def start() -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        with serving(Path(folder, "data"), command=[ROOT / "run"]) as app:
            app.client().get("/").raise_for_status()
            seconds, process = time.monotonic() - began, psutil.Process(app.process.pid)
            return seconds, sum(one.memory_info().rss for one in (process, *process.children(True))) / 1e6


if __name__ == "__main__":
    seconds, megabytes = zip(*(start() for _ in range(RUNS)), strict=True)
    print(f"Median of {RUNS}: {statistics.median(seconds):.1f} s, {statistics.median(megabytes):.0f} MB")
