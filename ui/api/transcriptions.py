"""OpenAI's /v1/audio/transcriptions and /v1/audio/translations."""

import asyncio
import shutil
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import Refused
from backend.features.file_names import file_stem
from backend.features.prompts.names import pick_model
from backend.features.transcription.options import Options
from backend.features.transcription.request import Transcription, end_of_hint, transcription
from backend.media.transcript import join_lines
from backend.studio import Studio
from ui.api.calls import finished, form_of

# response_format: the result's suffix, and the reply's type.
_FORMATS = {
    "json": (".txt", "application/json"),
    "text": (".txt", "text/plain"),
    "srt": (".srt", "text/plain"),
    "vtt": (".vtt", "text/vtt"),
    "verbose_json": (".json", "application/json"),
}


class Transcriptions:
    def __init__(self, studio: Studio, translate: bool) -> None:
        self._studio, self._translate = studio, translate

    async def answer(self, call: Request) -> Response:
        async with form_of(call, self._studio.settings) as form:
            wanted = _format(form)
            suffix, media_type = _FORMATS[wanted]
            with self._studio.data.temporary_folder() as folder:
                request = await asyncio.to_thread(self._request, form, Path(folder), suffix != ".txt")
                text = await self._result(request, suffix, call)
        if wanted == "json":
            return JSONResponse({"text": join_lines(text.splitlines())})
        return Response(text, media_type=media_type)

    def _request(self, form: FormData, folder: Path, word_times: bool) -> Transcription:
        if str(form.get("stream", "")).lower() == "true":
            raise Refused("Transcripts are not streamed on this route; leave stream out.")
        options = Options(
            model=pick_model(self._studio.registry, "text", str(form.get("model", ""))),
            language=str(form.get("language", "")),
            names=end_of_hint(str(form.get("prompt", "")), self._studio.registry),
            translate=self._translate,
            word_times=word_times,
        )
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise Refused('There is no recording; upload one in the multipart field "file".')
        path = folder / file_stem(upload.filename or "file")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        return transcription([path], options, self._studio.registry)

    async def _result(self, request: Transcription, suffix: str, call: Request) -> str:
        async with finished(self._studio, request, call) as job:
            name = next(name for name in (job.result.files if job.result else ()) if name.endswith(suffix))
            return self._studio.file(job.id, name, job.owner).read_text(encoding="utf-8")


def _format(form: FormData) -> str:
    wanted = str(form.get("response_format") or "json")
    if wanted not in _FORMATS:
        raise Refused(f'There is no response_format "{wanted[:40]}"; choose one of {", ".join(_FORMATS)}.')
    return wanted
