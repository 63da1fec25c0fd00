"""Visitors and their jobs against the real app on loopback, while everything that can go wrong does.

The scripted model fails, crashes and hangs; the server is killed; the disk fills. Visitors make the calls
that the page makes, and poll as often as it does.
"""

import argparse
import random
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx
import psutil

from backend.jobs.job import State
from tests.support import scripted_app
from tests.support.app import free_port, serving
from tests.support.small_disk import small_disk
from tests.support.visitor import Visitor

# Each job's step, by weight. "deafen" hangs the model, which then ignores SIGTERM too.
STEPS = {"sleep 0.05": 906, "fail": 40, "cancel": 50, "crash": 3, "deafen": 1}
QUEUE_SHARE = 0.8  # of the visitors, so that the queue overflows
FULL_SECONDS = 3


@dataclass
class Tally:
    status_seconds: list[float] = field(default_factory=list)
    refusals: Counter[str] = field(default_factory=Counter)
    endings: dict[str, str] = field(default_factory=dict)  # as each job's visitor saw it
    megabytes: list[tuple[int, float]] = field(default_factory=list)  # after so many endings
    log: str = ""


def patiently(call: Callable[[], object]) -> object:
    """As a person does while the server is away."""
    for _ in range(600):
        with suppress(httpx.TransportError):
            return call()
        time.sleep(1)
    raise TimeoutError("the server never came back")


def visit(url: str, config: dict, steps: list[str], tally: Tally) -> None:
    visitor = patiently(partial(Visitor, url, config=config))
    for step in steps:
        while refusal := patiently(partial(visitor.submit, "until never" if step == "cancel" else step)):
            tally.refusals[re.search("busy|disk is full|already have", refusal)[0]] += 1
            time.sleep(2)
        if step == "cancel":
            patiently(visitor.cancel)
        while not (state := patiently(partial(timed_state, visitor, tally))).is_final:
            time.sleep(visitor.poll_seconds)
        tally.endings[visitor.job_id] = state


def timed_state(visitor: Visitor, tally: Tally) -> State:
    began = time.monotonic()
    state = State(visitor.state())
    tally.status_seconds.append(time.monotonic() - began)
    return state


def run(size: argparse.Namespace, folder: Path, tally: Tally) -> list[str]:
    """Returns what went wrong."""
    rng, total = random.Random(size.seed), size.visitors * size.jobs_each
    plans = [rng.choices(list(STEPS), list(STEPS.values()), k=size.jobs_each) for _ in range(size.visitors)]
    # Each falls due once so many jobs have ended.
    kills, fill_at = sorted(rng.sample(range(1, total * 3 // 4), size.kills)), total // 3
    visits: list[Future[None]] = []
    (temporary := folder / "tmp").mkdir()
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(folder / "data", 1000))
        print("The disk fills once" if disk else "The disk cannot be filled: that needs `unshare -rm`")
        pool = stack.enter_context(ThreadPoolExecutor(size.visitors))
        serve = partial(
            serving,
            *(folder / "data", "--public"),
            command=[*(disk.prefix if disk else ()), *scripted_app.COMMAND],
            port=free_port(),
            QUARTET_MAX_PENDING_TOTAL=str(round(QUEUE_SHARE * size.visitors)),
            SCRIPTED_STALL_SECONDS="2",
            TMPDIR=str(temporary),
        )
        for kill_at in (*kills, None):
            with serve() as app:
                if not visits:
                    config = Visitor(app.url).config
                    visits = [pool.submit(visit, app.url, config, plan, tally) for plan in plans]
                while len(tally.endings) < (kill_at or total) and not all(one.done() for one in visits):
                    megabytes = psutil.Process(app.process.pid).memory_info().rss / 1e6
                    tally.megabytes.append((len(tally.endings), megabytes))
                    if disk and len(tally.endings) >= fill_at:
                        fill_at = total + 1
                        for _ in range(10 * FULL_SECONDS):  # taking whatever the studio frees
                            disk.fill()
                            time.sleep(0.1)
                        disk.free()
                    time.sleep(0.1)
                if kill_at:
                    time.sleep(rng.random())
                    app.process.kill()
            tally.log += app.log.read_text()
        for one in visits:
            one.result()
        return faults(disk.path if disk else folder / "data", folder, tally)


def faults(data: Path, folder: Path, tally: Tally) -> list[str]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize((data / "jobs.sqlite").read_bytes())
        stored = dict(database.execute("SELECT id, state FROM jobs"))
    ended = Counter(re.findall(r"job (\w+) \(\w+\) (?:done|failed|cancelled) after", tally.log))
    processes = psutil.process_iter(["environ", "status"])
    drafts = [*folder.glob("tmp/*"), *data.glob("scratch/*"), *data.glob("visitors/*/jobs/*/scratch")]
    return [
        *(
            f"{job} was {seen}, and is now {stored.get(job)}"
            for job, seen in tally.endings.items()
            if stored.get(job) != seen
        ),
        *(f"{job} ended {times} times" for job, times in ended.items() if times > 1),
        *(f"{job} never ended" for job, state in stored.items() if not State(state).is_final),
        *(f"{path} is left" for path in (*drafts, *data.glob("visitors/**/.*"))),
        *(f"{path} belongs to no job" for path in data.glob("visitors/*/jobs/*") if path.name not in stored),
        *(
            f"{each} is left"
            for each in processes
            if (each.info["environ"] or {}).get("TMPDIR") == str(folder / "tmp")
        ),
        *re.findall(r".*met a bug.*", tally.log),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=500)
    parser.add_argument("--jobs-each", type=int, default=20)
    parser.add_argument("--kills", type=int, default=20, help="All in the first three quarters of the jobs.")
    parser.add_argument("--seed", type=int, default=0)
    size, tally, began = parser.parse_args(), Tally(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        found = run(size, Path(folder), tally)
    total = len(tally.endings)
    endings = ", ".join(f"{count} {state}" for state, count in Counter(tally.endings.values()).most_common())
    peaks = [max(size for done, size in tally.megabytes if done <= total * part / 8) for part in range(1, 9)]
    print(f"Accepted: {total} jobs in {time.monotonic() - began:.0f} s, over {size.kills} kills; {endings}")
    print(f"Refused: {dict(tally.refusals)}")
    slow = statistics.quantiles(tally.status_seconds, n=20)[-1]
    print(f"Status calls: {len(tally.status_seconds)}, 95th percentile {slow * 1000:.0f} ms")
    print("Peak memory after each eighth of the jobs:", ", ".join(f"{peak:.0f} MB" for peak in peaks))
    print("\n".join(found) or "Each job ended exactly once, and no process or temporary file is left")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
