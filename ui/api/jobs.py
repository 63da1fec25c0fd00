"""/v1/jobs: one prompt or a list, as vLLM's `generate` takes them. Each becomes a job of its own."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import Busy, QuartetError, Refused
from backend.features.prompts.caller import Caller
from backend.features.prompts.fields import Fields
from backend.features.prompts.forms import prompts_in
from backend.features.prompts.request import normalize
from backend.jobs.job import Job, Result
from backend.studio import Studio
from ui.api import calls
from ui.api.stored import Stored
from ui.web.visitors import owner_of
from ui.wording import status_line


class _Defaults(Fields):
    """In the query, since a string or a list of token ids has no place for them."""

    modalities: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Jobs:
    studio: Studio

    async def create(self, call: Request) -> Response:
        body = await calls.json_of(call, self.studio.settings)
        prompts, most = prompts_in(body), self.studio.settings.max_pending
        if len(prompts) > most:
            raise Refused(f"The list has {len(prompts)} prompts; send at most {most} at a time.")
        with calls.caller_of(self.studio, call) as caller:
            if prompts is not body:
                return JSONResponse(await asyncio.to_thread(self._submit, body, 1, caller, call))
            return await asyncio.to_thread(self._submit_each, prompts, caller, call)

    async def listing(self, call: Request) -> Response:
        return await Stored(self.studio, call).page(lambda _: True, partial(_shown, call=call))

    async def status(self, call: Request) -> Response:
        return JSONResponse(_shown(await Stored(self.studio, call).job(), call))

    async def results(self, call: Request) -> Response:
        job = await Stored(self.studio, call).job()
        return JSONResponse({"id": job.id, "status": job.state, **_results(job, call)})

    async def content(self, call: Request) -> Response:
        stored = Stored(self.studio, call)
        return await stored.content(await stored.job())

    async def cancel(self, call: Request) -> Response:
        job = await asyncio.to_thread(self.studio.cancel, call.path_params["id"], owner_of(call))
        return JSONResponse(_shown(job, call))

    async def delete(self, call: Request) -> Response:
        await asyncio.to_thread(self.studio.delete, call.path_params["id"], owner_of(call))
        return JSONResponse({"id": call.path_params["id"], "object": "job.deleted", "deleted": True})

    def _submit(self, prompt: Any, line: int, caller: Caller, call: Request) -> dict[str, Any]:
        defaults = _Defaults.read(call.query_params).model_dump(exclude_none=True)
        request = normalize(prompt, f"Line {line}", caller, defaults)
        return _shown(self.studio.submit(request, owner_of(call)), call)

    def _submit_each(self, prompts: list[Any], caller: Caller, call: Request) -> Response:
        """A bad prompt has an error in its place, and holds up no other."""
        data, errors = [], []
        for line, prompt in enumerate(prompts, 1):
            try:
                data.append({**self._submit(prompt, line, caller, call), "line": line})
            except QuartetError as error:
                errors.append(error)
                data.append({"object": "error", "error": calls.error_body(error), "line": line})
        if len(errors) < len(prompts):
            return JSONResponse({"object": "list", "data": data})
        kind = Busy if all(isinstance(error, Busy) for error in errors) else Refused
        raise kind(" ".join(dict.fromkeys(map(str, errors))))


def _shown(job: Job, call: Request) -> dict[str, Any]:
    return {
        "id": job.id,
        "object": "job",
        "created_at": int(job.created),
        "status": job.state,
        "detail": status_line(job),
        "progress": job.fraction,
        "jobs_ahead": job.place,
        "error": calls.error_body(QuartetError(job.error)) if job.error else None,
        "results": _results(job, call) if job.result else None,
    }


def _results(job: Job, call: Request) -> dict[str, Any]:
    result = job.result or Result()
    files = [{"name": name, "url": calls.address_of(job, name, call)} for name in result.files]
    return {"files": files, "text": result.text, "notes": result.notes}
