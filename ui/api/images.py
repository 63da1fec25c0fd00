"""OpenAI's /v1/images/generations, with vLLM-Omni's further fields."""

import asyncio
import base64
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ConfigDict
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.features.prompts.fields import Fields
from backend.features.prompts.names import pick_model
from backend.features.prompts.visual import visual_request
from backend.jobs.job import Job
from backend.studio import Studio
from ui.api import calls
from ui.web.visitors import owner_of

_QUALITIES = {"low": "draft", **dict.fromkeys(("auto", "standard", "hd", "medium", "high", "xhigh", "max"))}


class _Body(Fields):
    """The fields that are OpenAI's alone. Any other is a setting of the image."""

    model_config = ConfigDict(extra="allow")

    model: str = ""
    size: str = "auto"
    quality: str = "auto"
    style: str = "natural"
    response_format: Literal["b64_json", "url"] = "b64_json"
    # What every image here is anyway.
    output_format: Literal["png"] = "png"
    background: Literal["auto", "opaque"] = "auto"
    stream: Literal[False] = False
    # For OpenAI's own accounts and filters.
    user: str = ""
    safety_identifier: str = ""
    moderation: str = ""


@dataclass(frozen=True)
class Images:
    studio: Studio

    async def create(self, call: Request) -> Response:
        body = await asyncio.to_thread(_Body.read, await calls.object_of(call, self.studio.settings))
        request = await asyncio.to_thread(self._request, body)
        if body.response_format == "url":
            return await self._linked(request, call)
        async with calls.finished(self.studio, request, call) as job:
            images = await asyncio.to_thread(self._encoded, job)
        return _reply(job, [{"b64_json": image} for image in images])

    async def _linked(self, request: Any, call: Request) -> Response:
        """The job stays in the visitor's history, so that its links hold."""
        job = await asyncio.to_thread(self.studio.submit, request, owner_of(call))
        try:
            job = await calls.until_done(self.studio, job, call)
        except Exception:
            await asyncio.to_thread(self.studio.delete, job.id, job.owner)
            raise
        return _reply(job, [{"url": calls.address_of(job, name, call)} for name in calls.files_of(job)])

    def _request(self, body: _Body) -> Any:
        registry = self.studio.registry
        ours = {
            "output": "image",
            "size": None if body.size == "auto" else body.size,
            "quality": _QUALITIES.get(body.quality, body.quality),
            "style": None if body.style in ("natural", "vivid") else body.style,
        }
        return visual_request(
            [ours, body.model_extra or {}], [], pick_model(registry, "image", body.model), registry
        )

    def _encoded(self, job: Job) -> list[str]:
        files = (self.studio.file(job.id, name, job.owner) for name in calls.files_of(job))
        return [base64.b64encode(file.read_bytes()).decode() for file in files]


def _reply(job: Job, images: list[dict[str, str]]) -> Response:
    return JSONResponse(
        {
            "created": int(job.created),
            "data": images,
            "output_format": "png",
            "size": "{}x{}".format(*job.request.size),
            "notes": job.result.notes if job.result else (),
        }
    )
