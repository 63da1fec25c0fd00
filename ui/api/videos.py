"""OpenAI's /v1/videos: a job that outlives its call, and is polled, fetched and deleted."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import NotFound, Refused
from backend.features.prompts.caller import Caller
from backend.features.prompts.names import listed_name
from backend.features.prompts.visual import visual_request
from backend.features.visual.generation import Generation
from backend.features.visual.pan_zoom import PanZoom
from backend.jobs.job import Job, State
from backend.json_text import load_json
from backend.studio import Studio
from ui.api import calls
from ui.api.stored import Stored
from ui.web.visitors import owner_of

_STATUSES = {
    State.QUEUED: "queued",
    State.DONE: "completed",
    State.FAILED: "failed",
    State.CANCELLED: "failed",
}
_PICTURE = "input_reference"


@dataclass(frozen=True)
class Videos:
    studio: Studio

    async def create(self, call: Request) -> Response:
        if "json" in call.headers.get("content-type", ""):
            given = await calls.object_of(call, self.studio.settings)
            return await asyncio.to_thread(self._submit, given, call)
        async with calls.form_of(call, self.studio.settings) as form:
            return await asyncio.to_thread(self._submit, dict(form), call)

    async def listing(self, call: Request) -> Response:
        return await Stored(self.studio, call).page(_is_video, self._shown)

    async def status(self, call: Request) -> Response:
        return JSONResponse(self._shown(await self._video(call)))

    async def content(self, call: Request) -> Response:
        job = await self._video(call)
        if call.query_params.get("variant", "video") != "video":
            raise Refused("A video here has no thumbnail or spritesheet; leave variant out.")
        return await Stored(self.studio, call).content(job)

    async def delete(self, call: Request) -> Response:
        job = await self._video(call)
        await asyncio.to_thread(self.studio.delete, job.id, job.owner)
        return JSONResponse({"id": job.id, "object": "video.deleted", "deleted": True})

    def _submit(self, given: dict[str, Any], call: Request) -> Response:
        with calls.caller_of(self.studio, call) as caller:
            job = self.studio.submit(_request(given, caller), owner_of(call))
        return JSONResponse(self._shown(job))

    async def _video(self, call: Request) -> Job:
        if not _is_video(job := await Stored(self.studio, call).job()):
            raise NotFound("That job is not a video; see /v1/jobs.")
        return job

    def _shown(self, job: Job) -> dict[str, Any]:
        request, status = job.request, _STATUSES.get(job.state, "in_progress")
        if status == "queued" and job.fraction:  # between its slices
            status = "in_progress"
        ended, keep_hours = int(job.created + job.seconds), self.studio.settings.keep_hours
        error = {"code": job.state, "message": job.error or "The job was cancelled."}
        return {
            "id": job.id,
            "object": "video",
            "model": listed_name(request.model) if isinstance(request, Generation) else request.mode,
            "prompt": request.options.prompt,
            "size": "{}x{}".format(*request.size),
            "seconds": f"{round(request.num_frames / request.fps, 2):g}",
            "status": status,
            "progress": 100 if status == "completed" else min(int(100 * (job.fraction or 0)), 99),
            "created_at": int(job.created),
            "completed_at": ended if job.state.is_final else None,
            "expires_at": int(ended + keep_hours * 3600) if keep_hours and job.state.is_final else None,
            "error": error if status == "failed" else None,
            "notes": getattr(request, "notes", ()),
        }


def _is_video(job: Job) -> bool:
    is_visual = job.kind in (Generation.kind, PanZoom.kind)
    return is_visual and job.request is not None and job.request.options.output == "video"


def _request(given: dict[str, Any], caller: Caller) -> Any:
    name = caller.model("video", str(given.pop("model", None) or ""))
    match (
        given.pop(_PICTURE, None)
        or given.pop(f"{_PICTURE}[image_url]", None)
        or given.pop(f"{_PICTURE}[file_id]", None)
    ):
        case UploadFile(file=file):
            pictures = [caller.keep(file.read(), _PICTURE, "")]
        case {"image_url": address} | {"file_id": address} | address:
            pictures = caller.files(address, _PICTURE)
    given.pop("user", None)
    if isinstance(extra := given.get("extra_params"), str):  # a form holds it as text
        try:
            given["extra_params"] = load_json(extra)
        except json.JSONDecodeError as error:
            raise Refused(f"extra_params is not valid JSON ({error.msg}); correct it.") from error
    request = visual_request([{"output": "video"}, given], pictures, name, caller.registry)
    if request.options.variations > 1:
        raise Refused("A video has one file; send it again for another, or use /v1/jobs for several.")
    return request
