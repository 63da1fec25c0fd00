"""/v1/jobs: one of our jobs or of vLLM's prompts, or a list of them. Each becomes a job of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import Busy, QuartetError, Refused
from backend.features.prompts.caller import Caller
from backend.features.prompts.fields import Fields
from backend.features.prompts.forms import prompts_in
from backend.features.prompts.request import normalize
from backend.jobs.job import Job
from backend.studio import Studio
from ui.api import calls
from ui.api.stored import Stored
from ui.status import Results, first_status, status_of
from ui.web.visitors import owner_of

_QUIET_SECONDS = 20


class Query(Fields):
    modalities: str | None = Field(None, description="give one for prompts that have none")
    model: str | None = Field(None, description="give one for prompts that have none")
    attached: bool = Field(
        False,
        strict=False,
        description="give true to have the job end with this call, whose first line is the job",
    )
    project: str = Field(
        "",
        pattern="^([0-9a-f]{16})?$",
        description="give 16 hex digits to go on from the last job that had them, and replace it",
    )
    place: str = Field("", max_length=60, description="give a few words for a refusal to start with")
    folder: str = Field("", description="leave it to the host's own commands")


@dataclass(frozen=True)
class Jobs:
    studio: Studio

    async def create(self, call: Request) -> Response:
        body, query = await calls.json_of(call, self.studio.settings), Query.read(call.query_params)
        if query.attached:
            return await self._attach(body, query, call)
        prompts, most = prompts_in(body), self.studio.settings.max_pending
        if len(prompts) > most:
            raise Refused(f"The list has {len(prompts)} prompts; send at most {most} at a time.")
        with calls.caller_of(self.studio, call) as caller:
            if prompts is not body:
                return JSONResponse(
                    await asyncio.to_thread(self._submit, body, query.place, caller, query, call)
                )
            return await asyncio.to_thread(self._submit_each, prompts, caller, query, call)

    async def listing(self, call: Request) -> Response:
        return await Stored(self.studio, call).page(lambda _: True, partial(shown, call=call))

    async def status(self, call: Request) -> Response:
        return JSONResponse(shown(await Stored(self.studio, call).job(), call))

    async def results(self, call: Request) -> Response:
        job = await Stored(self.studio, call).job()
        return JSONResponse(
            {"id": job.id, "status": job.state, **(shown(job, call)["results"] or Results().model_dump())}
        )

    async def content(self, call: Request) -> Response:
        stored = Stored(self.studio, call)
        return await stored.content(await stored.job())

    async def cancel(self, call: Request) -> Response:
        job = await asyncio.to_thread(self.studio.cancel, call.path_params["id"], owner_of(call))
        return JSONResponse(shown(job, call))

    async def delete(self, call: Request) -> Response:
        await asyncio.to_thread(self.studio.delete, call.path_params["id"], owner_of(call))
        return JSONResponse({"id": call.path_params["id"], "object": "job.deleted", "deleted": True})

    async def _attach(self, prompt: Any, query: Query, call: Request) -> Response:
        """The open reply is a lease: however its caller ends, the job ends too."""

        async def lease(first: str) -> AsyncIterator[bytes]:
            yield f"{first}\n".encode()
            while await asyncio.sleep(_QUIET_SECONDS, True):
                await calls.refreshed(self.studio, job)  # which ends this once it is deleted
                yield b"\n"

        async with AsyncExitStack() as stack:
            caller = stack.enter_context(calls.caller_of(self.studio, call))
            request = await asyncio.to_thread(_request, prompt, query.place, caller, query)
            job = await stack.enter_async_context(calls.attached(self.studio, request, call))
            first = await asyncio.to_thread(first_status, self.studio, job)
            return calls.Stream(lease(first.model_dump_json()), "application/jsonl", stack.pop_all())

    def _submit(self, prompt: Any, place: str, caller: Caller, query: Query, call: Request) -> dict[str, Any]:
        studio, owner = self.studio, owner_of(call)
        request = _request(prompt, place, caller, query)
        job = (
            studio.submit_again(request, owner, query.project)
            if query.project
            else studio.submit(request, owner)
        )
        return first_status(studio, job).model_dump(mode="json")

    def _submit_each(self, prompts: list[Any], caller: Caller, query: Query, call: Request) -> Response:
        """A bad prompt has an error in its place, and holds up no other."""
        data, errors = [], []
        for line, prompt in enumerate(prompts, 1):
            try:
                data.append({**self._submit(prompt, f"Line {line}", caller, query, call), "line": line})
            except QuartetError as error:
                errors.append(error)
                data.append({"object": "error", "error": calls.error_body(error), "line": line})
        if len(errors) < len(prompts):
            return JSONResponse({"object": "list", "data": data})
        kind = Busy if all(isinstance(error, Busy) for error in errors) else Refused
        raise kind(" ".join(dict.fromkeys(map(str, errors))))


def shown(job: Job, call: Request) -> dict[str, Any]:
    return status_of(job, partial(calls.address_of, job, call=call)).model_dump(mode="json")


def _request(prompt: Any, place: str, caller: Caller, query: Query) -> Any:
    return normalize(
        prompt, place, caller, query.model_dump(include={"modalities", "model"}, exclude_none=True)
    )
