"""Jobs in SQLite, so that they outlast the process."""

import sqlite3
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from backend.errors import Refused
from backend.jobs.job import Job, Request, Result, State
from backend.jobs.job_folder import replace_paths
from backend.jobs.migrations import MIGRATIONS
from backend.models.registry import Registry

_RESULT = TypeAdapter(Result)
_UNFINISHED = "state NOT IN ('done', 'failed', 'cancelled')"


class Store:
    def __init__(self, path: Path, request_types: Iterable[type[Request]], registry: Registry) -> None:
        self._root, self._registry = path.parent, registry
        # Each is built at its first use: all together would slow every command's start.
        self._adapters = {each.kind: cache(partial(TypeAdapter[Any], each)) for each in request_types}
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        try:
            # A deleted prompt is overwritten, and with no write-ahead log there is no second copy of it.
            self._db.execute("PRAGMA secure_delete = ON")
            self._migrate(path)
        except BaseException:
            self._db.close()
            raise

    def add(self, job: Job, attached: bool) -> None:
        request = self._adapters[job.kind]().dump_json(replace_paths(job.request, self._relative)).decode()
        self._db.execute(
            "INSERT INTO jobs (id, owner, kind, title, tab, request, created, state, attached) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (job.id, job.owner, job.kind, job.title, job.tab, request, job.created, job.state, attached),
        )

    def update(self, job: Job) -> None:
        """Does nothing to a job that has ended: final states never change."""
        result = job.result and _RESULT.dump_json(job.result).decode()
        self._db.execute(
            "UPDATE jobs SET state = ?, result = ?, error = ?, seconds = ?, model_seconds = ? "
            f"WHERE id = ? AND {_UNFINISHED}",
            (job.state, result, job.error, job.seconds, job.model_seconds, job.id),
        )

    def get(self, job_id: str, owner: str) -> Job | None:
        return next(iter(self._select("id = ? AND owner = ?", job_id, owner)), None)

    def of(self, owner: str, tab: str | None, limit: int) -> list[Job]:
        """Newest first."""
        where = "owner = ? AND NOT attached AND tab = coalesce(?, tab) ORDER BY created DESC LIMIT ?"
        return self._select(where, owner, tab, limit)

    def ended_before(self, when: float) -> list[Job]:
        return self._select(f"NOT ({_UNFINISHED}) AND created + seconds < ?", when)

    def attached(self) -> list[Job]:
        return self._select("attached")

    def interrupted(self) -> list[tuple[Job, int]]:
        """The jobs that the last run left, oldest first, and how often each has been cut off mid-turn."""
        self._db.execute(
            "UPDATE jobs SET interruptions = interruptions + 1, state = 'queued' WHERE state = 'running'"
        )
        rows = self._db.execute(f"SELECT * FROM jobs WHERE {_UNFINISHED} ORDER BY created")
        return [(self._job(row), row["interruptions"]) for row in rows]

    def delete(self, job_id: str) -> None:
        self._db.execute("DELETE FROM jobs WHERE id = ?", (job_id,))

    def close(self) -> None:
        self._db.close()

    def _select(self, where: str, *values: object) -> list[Job]:
        return [self._job(row) for row in self._db.execute(f"SELECT * FROM jobs WHERE {where}", values)]

    def _relative(self, path: Path) -> Path:
        """So that the data folder can be moved."""
        return path.relative_to(self._root) if path.is_relative_to(self._root) else path.absolute()

    def _request(self, kind: str, stored: str) -> Any:
        try:
            request = self._adapters[kind]().validate_json(stored, context=self._registry)
        except (KeyError, ValidationError):
            return None
        return replace_paths(request, self._root.joinpath)

    def _job(self, row: sqlite3.Row) -> Job:
        plain = ("id", "owner", "kind", "title", "tab", "created", "error", "seconds", "model_seconds")
        return Job(
            **{name: row[name] for name in plain},
            read_request=cache(partial(self._request, row["kind"], row["request"])),
            state=State(row["state"]),
            result=_RESULT.validate_json(row["result"]) if row["result"] else None,
        )

    def _migrate(self, path: Path) -> None:
        """In one transaction: a crash or a full disk leaves the older format whole."""
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise Refused(
                f"{path} was written by a newer Quartet; upgrade, or set QUARTET_DATA_DIR elsewhere."
            )
        if version == len(MIGRATIONS):
            return
        with self._db:
            self._db.execute("BEGIN")
            for step in MIGRATIONS[version:]:
                step(self._db)
            for row in self._db.execute("SELECT id, kind, request FROM jobs WHERE title IS NULL").fetchall():
                request = self._request(row["kind"], row["request"])
                title = title_of(request) if request else ""
                self._db.execute("UPDATE jobs SET title = ? WHERE id = ?", (title, row["id"]))
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def title_of(request: Request) -> str:
    """A file's name may hold what UTF-8 cannot."""
    return request.title[:200].encode(errors="replace").decode()
