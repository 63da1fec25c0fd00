"""How long the library takes to list and to search one visitor's 10,000 jobs, on the real app."""

import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from backend.jobs.data_folder import DataFolder
from backend.jobs.job import Job, Result, State
from backend.jobs.store import Store
from backend.machine import survey
from backend.projects import new_id
from backend.settings import Settings
from backend.studio import LOCAL
from tests.support import scripted, scripted_app
from tests.support.app import serving

JOBS, VERSIONS = 10_000, 4


def fill(folder: Path) -> None:
    data = DataFolder(folder / "data")
    store = Store(data, scripted.TASKS, survey(Settings(data_dir=folder / "data")).registry)
    request = scripted.Scripted(scripted.scripted_model(folder / "model"), ("step",))
    for number in range(JOBS):
        job = Job(new_id(), LOCAL, request.kind, f"Story {number}", lambda: request, number, "scripted")
        job = replace(job, project=f"{number // VERSIONS:016x}", state=State.DONE, result=Result())
        store.add(job, attached=False)
    store.close()
    data.release()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        with serving(Path(folder, "data"), command=scripted_app.COMMAND) as app, app.client() as client:
            for what, words in {"The first page": "", "A search for the oldest": "story 0"}.items():
                times = []
                for _ in range(21):
                    began = time.perf_counter()
                    assert "Story" in client.get("/page/library", params={"words": words}).json()["html"]
                    times.append(time.perf_counter() - began)
                print(f"{what}: {1000 * statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
