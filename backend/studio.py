"""The one door to the backend. Every method is safe to call from any thread, and checks the owner."""

import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from backend.catalog.model import Model
from backend.engine import weights
from backend.engine.card import Card
from backend.engine.engine import Engine, Presence
from backend.errors import NotFound, Refused
from backend.jobs.board import Board
from backend.jobs.data_folder import DataFolder
from backend.jobs.files import last_stored
from backend.jobs.job import Job, State
from backend.jobs.loop import Loop
from backend.jobs.outcome import DISK_FULL, is_disk_full
from backend.jobs.queue import Queue
from backend.jobs.store import Store
from backend.jobs.work import Task
from backend.machine import survey
from backend.settings import Settings
from backend.tasks import TASKS

LOCAL = "local"  # the owner of everything where nobody has to be told apart


class Studio:
    def __init__(self, settings: Settings, tasks: Mapping[type, Task] = TASKS) -> None:
        self.settings = settings
        self.machine = survey(settings)
        self.lineup = self.machine.lineup
        self.data = DataFolder(settings.data_dir)
        try:
            store = Store(self.data.database, tasks, self.lineup)
        except BaseException:
            self.data.release()
            raise
        card = Card(self.machine.gpu) if self.machine.gpu else None
        self._engine = Engine(settings, self.machine.plan, card)
        queue = Queue(self._engine, settings.idle_minutes * 60)
        self._board = Board(store, queue, self.lineup, tasks, self.data.job)
        self._loop = Loop()

    def submit(
        self, request: Any, owner: str, *, after: str | None = None, tab: str = "", attached: bool = False
    ) -> Job:
        """Queues a normalized request.

        `after` names an earlier job whose turns need not be made again. An `attached` job ends with its
        caller, who deletes it: it reads its inputs where they lie, is not listed, and is not resumed.
        """
        job = Job(secrets.token_hex(8), owner, type(request).__name__, request, time.time(), tab)
        folder = self.data.job(job)
        try:
            if not attached:
                job = replace(job, request=folder.adopt(request))
            if after:
                folder.inherit_turns(self.data.job(self.job(after, owner)))
            return self._loop.call(self._board.add, job, attached)
        except Exception as error:
            folder.delete()
            if isinstance(error, OSError | sqlite3.Error) and is_disk_full(error):
                raise Refused(DISK_FULL) from error
            raise

    def rerun(self, job_id: str, owner: str) -> Job:
        """The same request as a new job. One that did not finish goes on from its finished turns."""
        job = self.job(job_id, owner)
        if job.request is None:
            raise Refused("This job was made by another version of Quartet; fill in the form again.")
        return self.submit(job.request, owner, after=None if job.state is State.DONE else job.id, tab=job.tab)

    def job(self, job_id: str, owner: str) -> Job:
        return self._loop.call(self._board.get, job_id, owner)

    def jobs(self, owner: str, tab: str | None = None, limit: int = 50) -> list[Job]:
        """Newest first."""
        return self._loop.call(self._board.of, owner, tab, limit)

    def wait(self, job_id: str, owner: str, timeout: float | None = None) -> Job:
        """The job once it has ended, or as it stands at the timeout."""
        return self._loop.run(self._board.wait(job_id, owner, timeout))

    def cancel(self, job_id: str, owner: str) -> Job:
        return self._loop.call(self._board.cancel, job_id, owner)

    def delete(self, job_id: str, owner: str) -> None:
        """Cancels it if need be, and removes it with its files."""
        self._loop.run(self._board.delete(job_id, owner))

    def file(self, job_id: str, name: str, owner: str) -> Path:
        """One of a job's result files."""
        results = self.data.job(self.job(job_id, owner)).results
        path = Path(os.path.normpath(results / name))
        # Unlike Path's, this isfile takes any name, however long.
        if not path.is_relative_to(results) or not os.path.isfile(path):  # noqa: PTH113
            raise NotFound("There is no such file; it may have been deleted.")
        return path

    def folder(self, owner: str) -> Path:
        """Where a visitor's own things are kept, such as voices."""
        return self.data.visitor(owner)

    def forget(self, owner: str) -> None:
        """Deletes all that a visitor has here."""
        while jobs := self.jobs(owner):
            for job in jobs:
                self.delete(job.id, owner)
        shutil.rmtree(self.folder(owner), ignore_errors=True)

    def expire(self) -> None:
        """Deletes jobs past `keep_hours`, and then all else of a visitor who has stored nothing since.

        The host's own work, made on loopback, is spared.
        """
        if not self.settings.keep_hours:
            return
        before = time.time() - self.settings.keep_hours * 3600
        self._loop.run(self._board.expire(before, spare=LOCAL))
        for folder in self.data.visitors():
            owner = folder.name
            if owner != LOCAL and not self.jobs(owner, limit=1) and last_stored(folder) < before:
                self.forget(owner)

    def resume(self) -> None:
        """Goes on with the jobs that the last server left unfinished."""
        self._loop.call(self._board.resume)

    def models(self) -> dict[Model, Presence]:
        return self._loop.call(self._engine.presence)

    def process_ids(self) -> dict[Model, int]:
        return self._loop.call(self._engine.pids)

    def is_downloaded(self, model: Model) -> bool:
        return model.url is not None or weights.downloaded(model) is not None

    def close(self) -> None:
        self._loop.run(self._board.close())
        self._loop.close()
        self.data.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
