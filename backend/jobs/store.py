"""Jobs in SQLite, so that they outlast the process."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.errors import Refused
from backend.jobs.job import Job, Result, State
from backend.jobs.within import replace_within

# One script for each format version. Append to it; never change one that has been released.
MIGRATIONS = [
    """
    CREATE TABLE jobs (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        kind TEXT NOT NULL,
        tab TEXT NOT NULL,
        request TEXT NOT NULL,
        created REAL NOT NULL,
        state TEXT NOT NULL,
        result TEXT,
        error TEXT,
        seconds REAL NOT NULL DEFAULT 0,
        model_seconds REAL NOT NULL DEFAULT 0,
        attached INTEGER NOT NULL,
        interruptions INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX jobs_by_owner ON jobs (owner, created);
    """,
]

_RESULT = TypeAdapter(Result)
_UNFINISHED = "state NOT IN ('done', 'failed', 'cancelled')"


class Store:
    def __init__(self, path: Path, request_types: Iterable[type], lineup: Lineup) -> None:
        self._root, self._lineup = path.parent, lineup
        self._requests: dict[str, TypeAdapter[Any]] = {
            kind.__name__: TypeAdapter(kind) for kind in request_types
        }
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            self._db.close()
            raise Refused(
                f"{path} was written by a newer Quartet; upgrade, or set QUARTET_DATA_DIR elsewhere."
            )
        # A deleted prompt is overwritten, and with no write-ahead log there is no second copy of it.
        self._db.execute("PRAGMA secure_delete = ON")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self._db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")

    def add(self, job: Job, attached: bool) -> None:
        request = (
            self._requests[job.kind].dump_json(replace_within(job.request, Path, self._relative)).decode()
        )
        self._db.execute(
            "INSERT INTO jobs (id, owner, kind, tab, request, created, state, attached) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (job.id, job.owner, job.kind, job.tab, request, job.created, job.state, attached),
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

    def _request(self, row: sqlite3.Row) -> Any:
        try:
            request = self._requests[row["kind"]].validate_json(row["request"])
        except (KeyError, ValidationError):
            return None
        return replace_within(replace_within(request, Path, self._root.joinpath), Model, self._lineup.today)

    def _job(self, row: sqlite3.Row) -> Job:
        plain = ("id", "owner", "kind", "tab", "created", "error", "seconds", "model_seconds")
        return Job(
            **{name: row[name] for name in plain},
            request=self._request(row),
            state=State(row["state"]),
            result=_RESULT.validate_json(row["result"]) if row["result"] else None,
        )
