"""A caller's stored jobs: one by the id in the address, or a page of them as OpenAI's lists have it."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from backend.errors import NotFound, Refused
from backend.features.prompts.fields import Fields
from backend.jobs.job import Job, State
from backend.studio import Studio
from ui.api.calls import files_of
from ui.web.routes import INERT
from ui.web.visitors import owner_of

_BATCH = 200  # jobs read at a time


class Paging(Fields):
    after: str = ""
    limit: int = Field(20, ge=1, le=100, strict=False)
    order: Literal["asc", "desc"] = "desc"


@dataclass(frozen=True)
class Stored:
    studio: Studio
    call: Request

    async def job(self) -> Job:
        return await asyncio.to_thread(self.studio.job, self.call.path_params["id"], owner_of(self.call))

    async def content(self, job: Job) -> Response:
        """Its first file, which is the one that was asked for."""
        if job.state is not State.DONE or not files_of(job):
            raise Refused(job.error or f"The job is {job.state}, and has no file to give; see its status.")
        path = await asyncio.to_thread(self.studio.file, job.id, files_of(job)[0], job.owner)
        return FileResponse(path, headers=INERT, filename=path.name)

    async def page(
        self, is_listed: Callable[[Job], bool], shown: Callable[[Job], dict[str, Any]]
    ) -> Response:
        """Of the jobs that came by the API."""
        paging = Paging.read(self.call.query_params)
        listed = islice(filter(is_listed, self._jobs(paging)), paging.limit + 1)
        jobs = await asyncio.to_thread(list, listed)  # which may parse requests
        data = [shown(job) for job in jobs[: paging.limit]]
        first, last = (data[0]["id"], data[-1]["id"]) if data else (None, None)
        more = len(jobs) > paging.limit
        return JSONResponse(
            {"object": "list", "data": data, "first_id": first, "last_id": last, "has_more": more}
        )

    def _jobs(self, paging: Paging) -> Iterator[Job]:
        owner, after = owner_of(self.call), paging.after or None
        try:
            if after:
                self.studio.job(after, owner)
        except NotFound:
            raise NotFound("There is no job with the id in `after`; start the list again.") from None
        while batch := self.studio.jobs(owner, "", _BATCH, after=after, oldest_first=paging.order == "asc"):
            yield from batch
            after = batch[-1].id
