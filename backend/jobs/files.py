"""Where a job's files live, and how they get there."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from backend.jobs.within import replace_within
from backend.links import link


def write_atomically(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old file or the new one, never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        try:
            draft.write(data)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def last_stored(folder: Path) -> float:
    return max((path.stat().st_mtime for path in folder.rglob("*") if path.is_file()), default=0)


class JobFolder:
    def __init__(self, home: Path, job_id: str) -> None:
        self.home = home
        self.root = root = home / "jobs" / job_id
        self.inputs = root / "inputs"
        self.turns = root / "turns"  # what models returned, for a restart or an edit to replay
        self.results = root / "results"
        self.scratch = root / "scratch"

    def create(self) -> None:
        for folder in (self.turns, self.results, self.scratch):
            folder.mkdir(parents=True, exist_ok=True)

    def adopt(self, request: Any) -> Any:
        """The request, with each of its files now this job's own."""
        numbers = itertools.count()

        def adopted(path: Path) -> Path:
            return link(path, self.inputs / str(next(numbers)) / path.name) if path.is_file() else path

        return replace_within(request, Path, adopted)

    def inherit_turns(self, earlier: "JobFolder") -> None:
        for kept in earlier.turns.glob("[!.]*"):
            link(kept, self.turns / kept.name)

    def flush(self) -> None:
        """Results reach the disk before the job is recorded as done."""
        for path in self.results.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    os.fsync(file.fileno())

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def delete(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
