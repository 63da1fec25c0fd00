"""Programs' ways in, on the page's port: OpenAI's routes, /v1/jobs, MCP, and the description of them all."""

from functools import cache

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from backend.errors import NotFound
from backend.studio import Studio
from ui.api import images, jobs, openapi, speech
from ui.api.calls import answering
from ui.api.files import Files, Upload
from ui.api.mcp_endpoint import McpEndpoint
from ui.api.models import Models
from ui.api.openapi import FORM, JOB, Operation, fields
from ui.api.stored import Paging
from ui.api.transcriptions import Form, Transcriptions
from ui.api.videos import Videos

_ANY, _URLENCODED = "*/*", "application/x-www-form-urlencoded"


class _Named(BaseModel):
    name: str


def routes(studio: Studio) -> list[Route]:
    operations = _operations(studio)
    document = cache(lambda: openapi.document(operations))
    return [
        Route("/openapi.json", answering(lambda _: JSONResponse(document()))),
        Route("/mcp", McpEndpoint(studio), methods=["GET", "POST", "DELETE"]),
        *(
            Route(each.path, answering(each.handler), methods=[each.verb])
            for each in operations
            if each.handler
        ),
        Route("/v1/{path:path}", answering(_unknown), methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
    ]


def _operations(studio: Studio) -> list[Operation]:
    models = Models(studio)
    videos = Videos(studio)
    files = Files(studio)
    job = jobs.Jobs(studio)
    image = images.Images(studio)
    transcribe, translate = (Transcriptions(studio, translate).answer for translate in (False, True))
    video = fields(prompt="string", model="string", size="string", seconds="string", input_reference="string")
    login = fields(username="string", password="string", key="string")
    return [
        Operation(
            "POST",
            "/v1/jobs",
            job.create,
            "Start a job; or several, for a list",
            openapi.any_job,
            query=jobs.Query,
        ),
        Operation("GET", "/v1/jobs", job.listing, "List your jobs", query=Paging),
        Operation("GET", "/v1/jobs/{id}", job.status, "A job's status", reply=JOB),
        Operation("GET", "/v1/jobs/{id}/results", job.results, "A job's files, text and notes"),
        Operation("GET", "/v1/jobs/{id}/content", job.content, "A job's first file", reply=_ANY),
        Operation("POST", "/v1/jobs/{id}/cancel", job.cancel, "Stop a job", reply=JOB),
        Operation("DELETE", "/v1/jobs/{id}", job.delete, "Stop a job, and delete it"),
        Operation("POST", "/v1/files", files.create, "Upload a file", Upload.model_json_schema, FORM),
        Operation("GET", "/v1/files", files.listing, "List your uploads"),
        Operation("GET", "/v1/files/{id}", files.one, "OpenAI's File"),
        Operation("GET", "/v1/files/{id}/content", files.content, "An upload's bytes", reply=_ANY),
        Operation("DELETE", "/v1/files/{id}", files.delete, "Delete an upload"),
        Operation("GET", "/v1/models", models.listing, "List the models that can be named"),
        Operation("GET", "/v1/models/{name:path}", models.one, "OpenAI's Model"),
        Operation("GET", "/v1/audio/voices", models.voices, "List the voices that can be named"),
        Operation(
            "POST",
            "/v1/audio/speech",
            speech.Speech(studio).create,
            "Speak",
            speech.Body.model_json_schema,
            reply=_ANY,
        ),
        Operation(
            "POST",
            "/v1/audio/transcriptions",
            transcribe,
            "Transcribe",
            Form.model_json_schema,
            FORM,
            reply=_ANY,
        ),
        Operation(
            "POST",
            "/v1/audio/translations",
            translate,
            "Into English",
            Form.model_json_schema,
            FORM,
            reply=_ANY,
        ),
        Operation(
            "POST", "/v1/images/generations", image.create, "Make images", images.Body.model_json_schema
        ),
        Operation(
            "POST", "/v1/images/edits", image.edit, "Edit a picture", images.EditBody.model_json_schema, FORM
        ),
        Operation("POST", "/v1/videos", videos.create, "Start a video", video),
        Operation("GET", "/v1/videos", videos.listing, "List your videos", query=Paging),
        Operation("GET", "/v1/videos/{id}", videos.status, "OpenAI's Video"),
        Operation("GET", "/v1/videos/{id}/content", videos.content, "A video's MP4", reply="video/mp4"),
        Operation("DELETE", "/v1/videos/{id}", videos.delete, "Stop a video, and delete it"),
        Operation("GET", "/results/{job}/{name:path}", None, "One of a job's files", reply=_ANY),
        Operation("GET", "/voices/clip", None, "A saved voice's clip", query=_Named, reply="audio/flac"),
        Operation(
            "GET",
            "/voices/export",
            None,
            "A saved voice's .qvoice file",
            query=_Named,
            reply="application/zip",
        ),
        Operation(
            "POST",
            "/mcp",
            None,
            "MCP, over streamable HTTP",
            fields(jsonrpc="string", method="string"),
            reply=_ANY,
        ),
        Operation("POST", "/login", None, "Get a key, where the studio is shared", login, _URLENCODED),
        Operation("POST", "/logout", None, "Remove the cookie"),
        Operation("GET", "/healthz", None, "Whether the studio answers; needs no key"),
        Operation("GET", "/metrics", None, "For Prometheus", reply="text/plain"),
        Operation("GET", "/openapi.json", None, "This document"),
    ]


async def _unknown(call: Request) -> Response:
    raise NotFound(f"Quartet has no route {call.method} {call.url.path[:100]}; see /openapi.json.")
