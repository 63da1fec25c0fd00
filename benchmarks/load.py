"""100 visitors and 1,000 jobs against the real app on loopback, on a scripted model with injected faults.

Visitors make the calls that the page makes, and poll as often as it does.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from backend.jobs.job import State
from tests.support import scripted_app
from tests.support.app import serving
from tests.support.visitor import Visitor

# Each job's step, by weight. "deafen" hangs the model, which then ignores SIGTERM too.
STEPS = {"sleep 0.05": 900, "fail": 40, "cancel": 50, "crash": 7, "deafen": 3}
PENDING_TOTAL = 60  # fewer than there are visitors, so that the queue overflows


@dataclass
class Tally:
    status_seconds: list[float] = field(default_factory=list)
    busy_seconds: list[float] = field(default_factory=list)
    endings: list[str] = field(default_factory=list)


def visit(visitor: Visitor, steps: list[str], tally: Tally) -> None:
    time.sleep(random.Random(str(steps)).uniform(0, 3))
    for step in steps:
        while is_busy(visitor, "until never" if step == "cancel" else step, tally):
            time.sleep(2)
        if step == "cancel":
            visitor.cancel()
        state = State.QUEUED
        while not state.is_final:
            began = time.monotonic()
            state = State(visitor.state())
            tally.status_seconds.append(time.monotonic() - began)
            time.sleep(0 if state.is_final else visitor.poll_seconds)
        tally.endings.append(state)


def is_busy(visitor: Visitor, step: str, tally: Tally) -> bool:
    began = time.monotonic()
    if refusal := visitor.submit(step):
        assert "busy" in refusal, refusal
        tally.busy_seconds.append(time.monotonic() - began)
    return bool(refusal)


def p95(seconds: list[float]) -> str:
    return f"{statistics.quantiles(seconds, n=20)[-1] * 1000:.0f} ms" if len(seconds) > 1 else "too few"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100)
    parser.add_argument("--jobs-each", type=int, default=10)
    size = parser.parse_args()
    rng, tally, megabytes = random.Random(0), Tally(), []
    variables = {"QUARTET_MAX_PENDING_TOTAL": str(PENDING_TOTAL), "SCRIPTED_STALL_SECONDS": "2"}
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "data"), "--public", command=scripted_app.COMMAND, **variables) as app,
        ThreadPoolExecutor(size.visitors) as pool,
    ):
        config, began = Visitor(app.url).config, time.monotonic()
        visitors = [Visitor(app.url, config=config) for _ in range(size.visitors)]
        plans = [rng.choices(list(STEPS), list(STEPS.values()), k=size.jobs_each) for _ in visitors]
        visits = [pool.submit(visit, *pair, tally) for pair in zip(visitors, plans, strict=True)]
        while not all(one.done() for one in visits):
            megabytes.append((len(tally.endings), psutil.Process(app.process.pid).memory_info().rss / 1e6))
            time.sleep(0.5)
        for one in visits:
            one.result()
        seconds, log = time.monotonic() - began, app.log.read_text()

    accepted = Counter(re.findall(r"job (\w+) \(\w+\) queued", log))
    ended = Counter(re.findall(r"job (\w+) \(\w+\) (?:done|failed|cancelled) after", log))
    once = ended == accepted and len(ended) == len(tally.endings)
    marks = [max(size for done, size in megabytes if done <= len(ended) * part / 4) for part in (1, 2, 3, 4)]
    endings = ", ".join(f"{count} {state}" for state, count in Counter(tally.endings).most_common())
    print(f"Accepted: {len(accepted)} jobs in {seconds:.0f} s; {endings}")
    print(f"Each ended exactly once: {'yes' if once else 'NO'}")
    print(f"Told busy: {len(tally.busy_seconds)} times, 95th percentile {p95(tally.busy_seconds)}")
    print(f"Status calls: {len(tally.status_seconds)}, 95th percentile {p95(tally.status_seconds)}")
    print("Peak memory after each quarter of the jobs:", ", ".join(f"{size:.0f} MB" for size in marks))
    sys.exit(not once)


if __name__ == "__main__":
    main()
