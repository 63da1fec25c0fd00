"""Our own routes beside the page: results, saved voices, health and metrics."""

from urllib.parse import quote, urlencode

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from backend.errors import NotFound, Refused
from backend.features.speech.voice_file import file_name
from backend.jobs.job import Job
from backend.studio import Studio
from ui.web.login import refusal
from ui.web.visitors import owner_of

# A result may hold a visitor's words, and must never run as a page of ours.
INERT = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox allow-same-origin",
    "Cache-Control": "private, no-cache",
}


def result_url(job: Job, name: str) -> str:
    """Relative, so that it holds behind a proxy's prefix. Safe inside an HTML attribute."""
    return f"results/{job.id}/{quote(name)}"


def routes(studio: Studio) -> list[Route]:
    def result(request: Request) -> Response:
        try:
            path = studio.file(request.path_params["job"], request.path_params["name"], owner_of(request))
        except NotFound as error:
            return refusal(404, str(error))
        return FileResponse(path, headers=INERT, filename=path.name, content_disposition_type="inline")

    def health(_: Request) -> Response:
        studio.models()  # answers only while the studio's loop is alive
        return JSONResponse({"status": "ok"})

    def metrics(_: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return [
        Route("/results/{job}/{name:path}", result),
        Route("/healthz", health),
        Route("/metrics", metrics),
        *_voice_routes(studio),
    ]


def voice_url(kind: str, name: str) -> str:
    """`kind` is "clip" or "export". A name may hold slashes and dots, so it goes in the query."""
    return f"voices/{kind}?{urlencode({'name': name})}"


def _voice_routes(studio: Studio) -> list[Route]:
    """A saved voice's clip and export, served to their owner without a copy in Gradio's cache."""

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
