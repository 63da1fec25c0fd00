"""Programs' ways in, on the page's port: OpenAI's routes, and /v1/jobs."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from backend.errors import NotFound
from backend.studio import Studio
from ui.api.calls import Handler, answering
from ui.api.images import Images
from ui.api.jobs import Jobs
from ui.api.models import Models
from ui.api.speech import Speech
from ui.api.transcriptions import Transcriptions
from ui.api.videos import Videos


def routes(studio: Studio) -> list[Route]:
    models, videos, jobs = Models(studio), Videos(studio), Jobs(studio)
    handlers: dict[tuple[str, str], Handler] = {
        ("GET", "models"): models.listing,
        ("GET", "models/{name:path}"): models.one,
        ("GET", "audio/voices"): models.voices,
        ("POST", "audio/speech"): Speech(studio).create,
        ("POST", "audio/transcriptions"): Transcriptions(studio, translate=False).answer,
        ("POST", "audio/translations"): Transcriptions(studio, translate=True).answer,
        ("POST", "images/generations"): Images(studio).create,
        ("POST", "videos"): videos.create,
        ("GET", "videos"): videos.listing,
        ("GET", "videos/{id}"): videos.status,
        ("GET", "videos/{id}/content"): videos.content,
        ("DELETE", "videos/{id}"): videos.delete,
        ("POST", "jobs"): jobs.create,
        ("GET", "jobs"): jobs.listing,
        ("GET", "jobs/{id}"): jobs.status,
        ("GET", "jobs/{id}/results"): jobs.results,
        ("GET", "jobs/{id}/content"): jobs.content,
        ("POST", "jobs/{id}/cancel"): jobs.cancel,
        ("DELETE", "jobs/{id}"): jobs.delete,
    }
    return [
        *(
            Route(f"/v1/{path}", answering(handler), methods=[verb])
            for (verb, path), handler in handlers.items()
        ),
        Route("/v1/{path:path}", answering(_unknown), methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
    ]


async def _unknown(call: Request) -> Response:
    raise NotFound(f"Quartet has no route {call.method} {call.url.path[:100]}; see docs/api.md.")
