"""OpenAI's /v1/audio/transcriptions and /v1/audio/translations."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message

from backend.engine.weights import is_folder
from backend.errors import NotFound, QuartetError, Refused
from backend.requests.transcription.options import Options
from backend.requests.transcription.recording import check_size
from backend.requests.transcription.transcription import Transcription, transcription
from backend.studio import Studio
from backend.tasks.transcription.names import file_stem
from ui.api.calls import error_response, finished

# response_format: the result's suffix, and the reply's type.
_FORMATS = {
    "json": ("txt", "application/json"),
    "text": ("txt", "text/plain"),
    "srt": ("srt", "text/plain"),
    "vtt": ("vtt", "text/vtt"),
    "verbose_json": ("json", "application/json"),
}


class Transcriptions:
    def __init__(self, studio: Studio, translate: bool) -> None:
        self._studio, self._translate = studio, translate

    async def answer(self, call: Request) -> Response:
        try:
            async with self._within_size(call).form(max_files=1, max_fields=50) as form:
                with tempfile.TemporaryDirectory() as folder:
                    return await self._answer(call, form, Path(folder))
        except HTTPException as error:
            return error_response(
                Refused(f"The form cannot be read ({error.detail}); send one file as multipart.")
            )
        except QuartetError as error:
            return error_response(error)
        except ClientDisconnect:
            return Response(status_code=499)

    async def _answer(self, call: Request, form: FormData, folder: Path) -> Response:
        wanted = str(form.get("response_format") or "json")
        if wanted not in _FORMATS:
            raise Refused(
                f'There is no response_format "{wanted[:40]}"; choose one of {", ".join(_FORMATS)}.'
            )
        suffix, media_type = _FORMATS[wanted]
        request = await asyncio.to_thread(self._request, form, folder, word_times=suffix != "txt")
        async with finished(self._studio, request, call) as job:
            name = next(
                name for name in (job.result.files if job.result else ()) if name.endswith(f".{suffix}")
            )
            text = self._studio.file(job.id, name, job.owner).read_text(encoding="utf-8")
        if wanted == "json":
            return JSONResponse({"text": " ".join(filter(None, text.splitlines()))})
        return Response(text, media_type=media_type)

    def _request(self, form: FormData, folder: Path, word_times: bool) -> Transcription:
        if str(form.get("stream", "")).lower() == "true":
            raise Refused("Transcripts are not streamed on this route; leave stream out.")
        options = Options(
            model=self._model(str(form.get("model") or "whisper-1")),
            language=str(form.get("language", "")),
            names=str(form.get("prompt", "")),
            translate=self._translate,
            word_times=word_times,
        )
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise Refused('There is no recording; upload one in the multipart field "file".')
        path = folder / file_stem(upload.filename or "file")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        return transcription([path], options, self._studio.lineup)

    def _model(self, name: str) -> str | None:
        """A caller can start no download, and name no folder but the host's own choices."""
        if name == "whisper-1":
            return None
        lineup = self._studio.lineup
        configured = dict.fromkeys(model.name for model in (lineup.transcriber(), lineup.whisper()))
        if name in configured:
            return name
        model = lineup.transcriber(name)
        if model.url or is_folder(model) or not self._studio.is_downloaded(model):
            known = ", ".join(["whisper-1", *configured])
            raise NotFound(f'The model "{name[:100]}" is not on this server; use one of {known}.')
        return name

    def _within_size(self, call: Request) -> Request:
        """The same call, refused by the length that it states or as soon as it has sent too much."""
        settings, received = self._studio.settings, 0
        check_size("The upload", int(call.headers.get("content-length", 0)), settings)

        async def receive() -> Message:
            nonlocal received
            message = await call.receive()
            received += len(message.get("body", b""))
            check_size("The upload", received, settings)
            return message

        return Request(call.scope, receive)
