"""One stream of server-sent events for each page: its jobs, its drafts, and what is loaded."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from backend.jobs.changes import Change
from backend.jobs.job import Job
from backend.studio import Studio
from ui.page.templates import macros
from ui.web.visitors import owner_of
from ui.wording import status_line

QUIET_SECONDS = 25  # After this, a proxy might take the stream for dead.
_PAUSE_SECONDS = 0.02  # A job that reports every frame sends only the latest, this often.
# Nobody picks the models of these roles, and the header has no room for them.
_HELPERS = ("alignment", "speakers", "segmentation", "enhancer", "watermark", "faces")
_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class _Inbox:
    """Passes calls to the server's loop. News for 500 pages wakes it once, and not 500 times."""

    def __init__(self) -> None:
        self._calls: deque[Callable[[], None]] = deque()
        self._is_due = False

    def post(self, loop: asyncio.AbstractEventLoop, call: Callable[[], None]) -> None:
        self._calls.append(call)
        if not self._is_due:
            self._is_due = True
            loop.call_soon_threadsafe(self._deliver)

    def _deliver(self) -> None:
        self._is_due = False  # This comes first, so that a call posted meanwhile is not left waiting.
        while self._calls:
            self._calls.popleft()()


class Events:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._is_closed = studio, False
        self._wakers: set[Callable[[], object]] = set()
        self._inbox = _Inbox()
        self._chips = lru_cache(1)(lambda loaded: macros("page").chips(studio, loaded))  # once for all pages

    async def stream(self, call: Request) -> Response:
        return StreamingResponse(
            self._events(owner_of(call)), headers=_HEADERS, media_type="text/event-stream"
        )

    def close(self) -> None:
        """Ends every stream, since the server waits for its open replies before it stops."""
        self._is_closed = True
        for wake in list(self._wakers):
            wake()

    async def _events(self, owner: str) -> AsyncIterator[str]:
        loop, arrived = asyncio.get_running_loop(), asyncio.Event()
        pending: dict[tuple[str, str], Change] = {}

        def put(change: Change) -> None:
            earlier = pending.get(key := (change.kind, change.id), change)
            pending[key] = Change(change.kind, change.id, change.value, earlier.at)
            arrived.set()

        self._wakers.add(wake := partial(loop.call_soon_threadsafe, arrived.set))
        try:
            with self._studio.changes.watching(
                owner, lambda change: self._inbox.post(loop, partial(put, change))
            ):
                # A page reads its projects afresh at each connection, so nothing is replayed.
                yield "retry: 1000\n" + self._text(
                    Change("models", value=await asyncio.to_thread(self._studio.models))
                )
                while not self._is_closed:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(QUIET_SECONDS):
                            await arrived.wait()
                    arrived.clear()
                    changes = list(pending.values())
                    pending.clear()
                    yield "".join(map(self._text, changes)) or ":\n\n"
                    await asyncio.sleep(_PAUSE_SECONDS)
        finally:
            self._wakers.remove(wake)

    def _text(self, change: Change) -> str:
        data: dict[str, Any] = {"id": change.id, "revision": change.value}
        if change.kind == "job":
            data = job_event(change.value)
        elif change.kind == "models":
            loaded = {model.label: now for model, now in change.value.items() if model.role not in _HELPERS}
            data = {"html": self._chips(tuple(loaded.items()))}
        return f"event: {change.kind}\ndata: {json.dumps(data | {'at': change.at})}\n\n"


def job_event(job: Job) -> dict[str, Any]:
    return {
        "id": job.id,
        "project": job.project,
        "tab": job.tab,
        "state": job.state,
        "hasEnded": job.state.is_final,
        "seconds": job.seconds,
        "words": status_line(job),
        "status": macros("job").status(job),
        "resultKey": str(hash(job.result)),  # the page asks for the result when this changes
    }
