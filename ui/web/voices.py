"""A saved voice's clip and export, served to their owner without a copy in Gradio's cache."""

from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from backend.errors import Refused
from backend.features.speech.voice_file import file_name
from backend.studio import Studio
from ui.web.login import refusal
from ui.web.routes import INERT
from ui.web.visitors import owner_of


def voice_url(kind: str, name: str) -> str:
    """`kind` is "clip" or "export". A name may hold slashes and dots, so it goes in the query."""
    return f"voices/{kind}?{urlencode({'name': name})}"


def routes(studio: Studio) -> list[Route]:
    def serve(request: Request) -> Response:
        library = studio.voices(owner_of(request))
        try:
            record = library.record(request.query_params.get("name", ""))
            if request.url.path.endswith("export"):
                disposition = f"attachment; filename*=utf-8''{quote(file_name(record))}"
                headers = {**INERT, "Content-Disposition": disposition}
                return Response(library.export(record.name), headers=headers, media_type="application/zip")
        except Refused as error:
            return refusal(404, str(error))
        clip = library.clip(record)
        return FileResponse(clip, headers=INERT) if clip else refusal(404, "This voice has no clip.")

    return [Route("/voices/clip", serve), Route("/voices/export", serve)]
