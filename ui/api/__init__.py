"""OpenAI-compatible routes on the page's port."""

from starlette.routing import Route

from backend.studio import Studio
from ui.api.transcriptions import Transcriptions


def routes(studio: Studio) -> list[Route]:
    return [
        Route("/v1/audio/transcriptions", Transcriptions(studio, translate=False).answer, methods=["POST"]),
        Route("/v1/audio/translations", Transcriptions(studio, translate=True).answer, methods=["POST"]),
    ]
