"""Visitors and their jobs against the real app on loopback, while everything that can go wrong does.

The scripted model fails, crashes and hangs; the server is killed; the disk fills. Visitors make the calls
that the page makes, and each has an event stream open.
"""

import argparse
import asyncio
import random
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psutil

from backend.jobs.job import State
from benchmarks.load_visitor import Tally, Visitor
from tests.support import scripted_app
from tests.support.app import free_port, serving
from tests.support.small_disk import small_disk

# Each job's step, by weight. "deafen" hangs the model, which then ignores SIGTERM too.
STEPS = {"sleep 0.05": 906, "fail": 40, "cancel": 50, "crash": 3, "deafen": 1}
QUEUE_SHARE = 0.8  # of the visitors, so that the queue overflows
FULL_SECONDS = 3


async def visit(url: str, plans: list[list[str]], tally: Tally) -> None:
    await asyncio.gather(*(Visitor(url, tally).visit(plan) for plan in plans))


def run(size: argparse.Namespace, folder: Path, tally: Tally) -> list[str]:
    """Returns what went wrong."""
    rng, total = random.Random(size.seed), size.visitors * size.jobs_each
    plans = [rng.choices(list(STEPS), list(STEPS.values()), k=size.jobs_each) for _ in range(size.visitors)]
    # Each falls due once so many jobs have ended.
    kills, fill_at = sorted(rng.sample(range(1, total * 3 // 4), size.kills)), total // 3
    visits: Future[None] | None = None
    (temporary := folder / "tmp").mkdir()
    with ExitStack() as stack:
        disk = stack.enter_context(small_disk(folder / "data", 1000))
        print("The disk fills once" if disk else "The disk cannot be filled: that needs `unshare -rm`")
        pool = stack.enter_context(ThreadPoolExecutor(1))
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
                    visits = pool.submit(asyncio.run, visit(app.url, plans, tally))
                while len(tally.endings) < (kill_at or total) and not visits.done():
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
        visits.result()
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
    median, slow = (1000 * statistics.quantiles(tally.delays, n=20)[part] for part in (9, 18))
    print(f"Changes: {len(tally.delays)}, at the page in {median:.0f} ms, 95th percentile {slow:.0f} ms")
    print("Peak memory after each eighth of the jobs:", ", ".join(f"{peak:.0f} MB" for peak in peaks))
    print("\n".join(found) or "Each job ended exactly once, and no process or temporary file is left")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
