"""Where a job's files live, and how they get there."""

import dataclasses
import itertools
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from backend.engine.model import Model
from backend.files import link
from backend.jobs.draft_folder import DraftFolder
from backend.jobs.job import State


class JobFolder:
    def __init__(self, home: Path, job_id: str) -> None:
        self.home = home
        self.root = root = home / "jobs" / job_id
        self.inputs = root / "inputs"
        self.turns = root / "turns"  # what models returned, for a restart or an edit to replay
        self.results = root / "results"
        self.scratch = root / "scratch"
        self.draft = DraftFolder(root / "draft")
        self.thumbnail = root / "thumbnail.png"

    def create(self) -> None:
        for folder in (self.turns, self.results, self.scratch):
            folder.mkdir(parents=True, exist_ok=True)

    def adopt(self, request: Any) -> Any:
        """The request, with each of its files now this job's own."""
        numbers = itertools.count()

        def adopted(path: Path) -> Path:
            return link(path, self.inputs / str(next(numbers)) / path.name) if path.is_file() else path

        return replace_paths(request, adopted)

    def inherit_turns(self, earlier: "JobFolder") -> None:
        for kept in earlier.turns.glob("[!.]*"):
            link(kept, self.turns / kept.name)

    def flush(self) -> None:
        """Results reach the disk before the job is recorded as done."""
        for path in self.results.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    os.fsync(file.fileno())

    def mark(self, ending: State) -> None:
        """For a restart before the job's end is stored. An empty file needs no room on a full disk."""
        with suppress(OSError):
            self.root.mkdir(parents=True, exist_ok=True)
            (self.root / ending).touch()

    def is_marked(self, ending: State) -> bool:
        return (self.root / ending).exists()

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def delete(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)


def replace_paths(value: Any, change: Callable[[Path], Path]) -> Any:
    """A copy with each path changed, at any depth of dataclasses and tuples."""
    if isinstance(value, Path):
        return change(value)
    if type(value) is tuple:
        return tuple(replace_paths(item, change) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Model):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return dataclasses.replace(
            value, **{name: replace_paths(getattr(value, name), change) for name in names}
        )
    return value
