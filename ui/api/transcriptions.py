"""OpenAI's /v1/audio/transcriptions and /v1/audio/translations."""

import asyncio
import json
import shutil
from itertools import groupby
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import Refused
from backend.features.prompts.caller import Caller
from backend.features.prompts.names import pick_model
from backend.features.transcription.options import Options
from backend.features.transcription.request import Transcription, end_of_hint, transcription
from backend.file_names import file_stem
from backend.media.captions.reader import speaker_name
from backend.media.transcript import join_lines
from backend.studio import Studio
from ui.api.calls import caller_of, finished, form_of

_MOST_KNOWN = 4
# response_format: the result's suffix, and the reply's type.
_FORMATS = {
    "json": (".txt", "application/json"),
    "text": (".txt", "text/plain"),
    "srt": (".srt", "text/plain"),
    "vtt": (".vtt", "text/vtt"),
    "verbose_json": (".json", "application/json"),
    "diarized_json": (".json", "application/json"),
}


class Transcriptions:
    def __init__(self, studio: Studio, translate: bool) -> None:
        self._studio, self._translate = studio, translate

    async def answer(self, call: Request) -> Response:
        async with form_of(call, self._studio.settings) as form:
            wanted = _format(form)
            suffix, media_type = _FORMATS[wanted]
            with caller_of(self._studio, call) as caller:
                request = await asyncio.to_thread(self._request, form, caller, wanted)
                text = await self._result(request, suffix, call)
        if wanted == "json":
            return JSONResponse({"text": join_lines(text.splitlines())})
        if wanted == "diarized_json":
            return JSONResponse(await asyncio.to_thread(_diarized, text, [name for name, _ in request.known]))
        return Response(text, media_type=media_type)

    def _request(self, form: FormData, caller: Caller, wanted: str) -> Transcription:
        if str(form.get("stream", "")).lower() == "true":
            raise Refused("Transcripts are not streamed on this route; leave stream out.")
        options = Options(
            model=pick_model(self._studio.registry, "text", str(form.get("model", ""))),
            language=str(form.get("language", "")),
            names=end_of_hint(str(form.get("prompt", "")), self._studio.registry),
            translate=self._translate,
            word_times=_FORMATS[wanted][0] != ".txt",
            speakers="auto" if wanted == "diarized_json" else "",
            known=_known(form, caller, wanted),
        )
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise Refused('There is no recording; upload one in the multipart field "file".')
        path = caller.scratch / file_stem(upload.filename or "file")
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


def _known(form: FormData, caller: Caller, wanted: str) -> tuple[tuple[str, Path], ...]:
    names, clips = (form.getlist(f"known_speaker_{what}[]") for what in ("names", "references"))
    if (names or clips) and wanted != "diarized_json":
        raise Refused("known_speaker_names needs the response_format diarized_json; ask for that.")
    if len(names) != len(clips) or len(names) > _MOST_KNOWN:
        raise Refused(
            f"known_speaker_names and known_speaker_references must pair up, {_MOST_KNOWN} at most."
        )
    files = caller.files(clips, "known_speaker_references")
    return tuple((speaker_name(str(name)), file) for name, file in zip(names, files, strict=True))


def _diarized(text: str, known: list[str]) -> dict[str, Any]:
    """A segment for each turn. OpenAI calls the speakers A, B and so on."""
    transcript, segments = json.loads(text), list[dict[str, Any]]()
    letters = (letter for letter in ascii_uppercase if letter not in known)
    names = {name: name for name in known}
    for speaker, run in groupby(transcript["segments"], lambda cue: cue["speaker"]):
        cues = list(run)
        names[speaker] = names.get(speaker) or next(letters)
        segments.append(
            {
                "type": "transcript.text.segment",
                "id": f"seg_{len(segments)}",
                "start": cues[0]["start"],
                "end": cues[-1]["end"],
                "text": join_lines(cue["text"] for cue in cues),
                "speaker": names[speaker],
            }
        )
    return {
        "task": "transcribe",
        "duration": transcript["duration"],
        "text": transcript["text"],
        "segments": segments,
    }
