"""What every synchronous route shares: a job that ends with its caller, and errors in OpenAI's shape."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from backend.errors import Busy, ModelError, NotFound, QuartetError, Refused
from backend.jobs.job import Job, State
from backend.studio import Studio
from ui.visitors import owner_of

_POLL_SECONDS = 0.05
_STATUSES = {Refused: 400, NotFound: 404, Busy: 429}


@asynccontextmanager
async def finished(studio: Studio, work: Any, call: Request) -> AsyncIterator[Job]:
    """The job once it is done. It is deleted on the way out, also when the caller hangs up."""
    job = await asyncio.to_thread(studio.submit, work, owner_of(call), attached=True)
    try:
        # Polled, so that a hundred waiting callers hold no threads.
        while not (job := await asyncio.to_thread(studio.job, job.id, job.owner)).state.is_final:
            if await call.is_disconnected():
                raise ClientDisconnect
            await asyncio.sleep(_POLL_SECONDS)
        if job.state is not State.DONE:
            raise ModelError(job.error or "The job was cancelled; send it again.")
        yield job
    finally:
        await asyncio.to_thread(studio.delete, job.id, job.owner)


def error_response(error: QuartetError) -> Response:
    status = _STATUSES.get(type(error), 500)
    kind = {429: "rate_limit_error", 500: "server_error"}.get(status, "invalid_request_error")
    return JSONResponse({"error": {"message": str(error), "type": kind, "param": None, "code": None}}, status)
