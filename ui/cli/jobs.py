"""Runs a job from the command line: progress on standard error, and an end with its caller."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from backend.errors import QuartetError, Refused
from backend.jobs.job import Job, State
from backend.machine import survey
from backend.models.registry import Registry
from backend.settings import load_settings
from backend.studio import LOCAL, Studio
from ui.wording import status_line


def registry() -> Registry:
    """For normalizing before the data folder is taken: a refusal or a dry run needs no studio."""
    return survey(load_settings()).registry


def open_studio() -> Studio:
    """Copy results out before closing it: a command's jobs are deleted with it."""
    return Studio(load_settings())


def tell_downloads(studio: Studio, models: Iterable[Any]) -> None:
    for notice in filter(None, map(studio.download_notice, models)):
        print(notice, file=sys.stderr)


def follow(studio: Studio, request: Any) -> Job:
    """Returns the finished job and prints its notes, or raises its error."""
    return conclude(watch(studio, request))


def watch(studio: Studio, request: Any) -> Job:
    """Shows its progress, and returns it however it ended."""
    return _shown(studio, studio.submit(request, LOCAL, attached=True))


def watch_kept(studio: Studio, request: Any, output: Path) -> Job:
    """For work of hours. It stays in the library, and the next run for that output goes on from it."""
    project = hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:16]
    earlier = studio.projects.versions(LOCAL, project)
    job = studio.submit(request, LOCAL, after=earlier[0].id if earlier else None, project=project)
    for old in earlier:
        studio.delete(old.id, LOCAL)
    try:
        return _shown(studio, job)
    except KeyboardInterrupt:
        studio.wait(studio.cancel(job.id, LOCAL).id, LOCAL)  # or the next server would take it up
        raise


def _shown(studio: Studio, job: Job) -> Job:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar, said = progress.add_task("", total=None), None
        while not (job := studio.wait(job.id, LOCAL, timeout=0.2)).state.is_final:
            total = None if job.fraction is None else 1
            progress.update(bar, description=status_line(job), completed=job.fraction or 0, total=total)
            # A log gets a line for each state and each tenth of the way.
            step = job.state, int((job.fraction or 0) * 10)
            if not console.is_terminal and step != said:
                print(status_line(job), file=sys.stderr)
                said = step
    return job


def conclude(job: Job) -> Job:
    if job.state is not State.DONE:
        raise QuartetError(job.error)
    for note in job.result.notes if job.result else ():
        print(note, file=sys.stderr)
    return job


def is_among(path: Path, sources: Iterable[Path]) -> bool:
    return path.exists() and any(source.exists() and path.samefile(source) for source in sources)


def check_output(path: Path, sources: Iterable[Path] = ()) -> None:
    """Before the work, so that none is lost to a mistyped path."""
    if is_among(path, sources):
        raise Refused(f"{path} is also an input; give -o another name.")
    if path.is_dir():
        raise Refused(f"{path} is a folder; give -o a file name.")
    if not path.absolute().parent.is_dir():
        raise Refused(f"The folder {path.parent} does not exist; create it, or give -o another path.")


def save(studio: Studio, job: Job, name: str, path: Path) -> None:
    shutil.copyfile(studio.file(job.id, name, LOCAL), path)
