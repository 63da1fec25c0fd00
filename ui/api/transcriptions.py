"""OpenAI's /v1/audio/transcriptions and /v1/audio/translations."""

import asyncio
import json
import math
import shutil
import zlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from itertools import groupby
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import QuartetError, Refused
from backend.features.prompts.caller import Caller
from backend.features.prompts.fields import Fields
from backend.features.specs.base import File
from backend.features.transcription.options import Options, language_code
from backend.features.transcription.request import Transcription, end_of_hint, transcription
from backend.file_names import file_stem
from backend.jobs.job import Job
from backend.media.captions.document import DOCUMENTS, read_documents
from backend.media.captions.reader import speaker_name
from backend.media.transcript import Segment, join_lines
from backend.studio import Studio
from ui.api import calls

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


class Form(Fields):
    """Each value is text, and a list is sent as NAME[]."""

    model_config = ConfigDict(strict=False)

    file: File = None
    model: str = ""
    language: str = ""
    languages: list[str] = Field(default_factory=list)  # several leave it to detection, passage by passage
    prompt: str = ""
    keywords: list[str] = Field(default_factory=list)
    response_format: str = "json"
    stream: bool = False
    known_speaker_names: list[str] = Field(default_factory=list)
    known_speaker_references: list[str] = Field(default_factory=list)
    # What is done anyway: words and segments are timed, sound is cut at its pauses, and decoding is greedy.
    timestamp_granularities: list[Literal["word", "segment"]] = Field(default_factory=list)
    chunking_strategy: Literal["auto", "server_vad"] = "auto"
    temperature: float = 0
    user: str = ""

    @classmethod
    def of(cls, form: FormData) -> Self:
        given: dict[str, Any] = {}
        for sent in form:
            name = "chunking_strategy" if sent == "chunking_strategy[type]" else sent.removesuffix("[]")
            is_list = name in cls.model_fields and cls.model_fields[name].default_factory
            given[name] = form.getlist(sent) if is_list else form[sent] or None
        return cls.read(given)


class Transcriptions:
    def __init__(self, studio: Studio, translate: bool) -> None:
        self._studio, self._translate = studio, translate

    async def answer(self, call: Request) -> Response:
        async with AsyncExitStack() as stack:
            caller = stack.enter_context(calls.caller_of(self._studio, call))
            async with calls.form_of(call, self._studio.settings) as sent:
                form = Form.of(sent)
                request = await asyncio.to_thread(self._request, form, caller)
            job = await stack.enter_async_context(calls.attached(self._studio, request, call))
            if form.stream:
                return calls.Stream(self._events(job, form), "text/event-stream", stack.pop_all())
            reply = await asyncio.to_thread(
                self._reply, await calls.until_done(self._studio, job, call), form
            )
        return (
            Response(reply, media_type=_FORMATS[form.response_format][1])
            if isinstance(reply, str)
            else JSONResponse(reply)
        )

    def _request(self, form: Form, caller: Caller) -> Transcription:
        if (wanted := form.response_format) not in _FORMATS:
            raise Refused(
                f'There is no response_format "{wanted[:40]}"; choose one of {", ".join(_FORMATS)}.'
            )
        if form.stream and wanted not in ("json", "text", "diarized_json"):
            raise Refused(f"stream cannot go with {wanted}; ask for json, text or diarized_json.")
        languages = set(map(language_code, form.languages))
        options = Options(
            model=caller.model("text", form.model) or None,
            language=form.language or (languages.pop() if len(languages) == 1 else ""),
            names=end_of_hint(" ".join([form.prompt, ", ".join(form.keywords)]), caller.registry),
            translate=self._translate,
            word_times=_FORMATS[wanted][0] != ".txt",
            speakers="auto" if wanted == "diarized_json" else "",
            known=_known(form, caller),
        )
        if not isinstance(form.file, UploadFile):
            raise Refused('There is no recording; upload one in the multipart field "file".')
        path = caller.scratch / file_stem(form.file.filename or "file")
        with path.open("wb") as file:
            shutil.copyfileobj(form.file.file, file)
        return transcription([path], options, caller.registry)

    def _reply(self, job: Job, form: Form) -> str | dict[str, Any]:
        name = next(name for name in calls.files_of(job) if name.endswith(_FORMATS[form.response_format][0]))
        text = self._studio.file(job.id, name, job.owner).read_text(encoding="utf-8")
        match form.response_format:
            case "json":
                return {"text": join_lines(text.splitlines())}
            case "diarized_json":
                return _diarized(text, [name for name, _ in job.request.known])
            case "verbose_json":
                (document,) = read_documents(self._studio.file(job.id, DOCUMENTS, job.owner))
                verbose: dict[str, Any] = json.loads(text)
                for segment, cue in zip(verbose["segments"], document.transcript.segments, strict=True):
                    segment |= _statistics(cue)
                return verbose
        return text

    async def _events(self, job: Job, form: Form) -> AsyncIterator[bytes]:
        """Speakers are told only once all is heard, so their segments come at the end."""
        sent, is_diarized = "", form.response_format == "diarized_json"
        while not job.state.is_final:
            await asyncio.sleep(4 * calls.POLL_SECONDS)
            job = await calls.refreshed(self._studio, job)
            text = join_lines(job.result.text.splitlines()) if job.result and not is_diarized else sent
            if text != sent and text.startswith(sent):
                yield calls.event(type="transcript.text.delta", delta=text.removeprefix(sent))
                sent = text
        try:
            calls.check_done(job)
        except QuartetError as error:
            yield calls.event(type="error", error=calls.error_body(error))
            return
        if is_diarized and isinstance(reply := await asyncio.to_thread(self._reply, job, form), dict):
            for segment in reply["segments"]:
                yield calls.event(**segment)
            text = reply["text"]
        yield calls.event(type="transcript.text.done", text=text)


def _known(form: Form, caller: Caller) -> tuple[tuple[str, Path], ...]:
    names, clips = form.known_speaker_names, form.known_speaker_references
    if (names or clips) and form.response_format != "diarized_json":
        raise Refused("known_speaker_names needs the response_format diarized_json; ask for that.")
    if len(names) != len(clips) or len(names) > _MOST_KNOWN:
        raise Refused(
            f"known_speaker_names and known_speaker_references must pair up, {_MOST_KNOWN} at most."
        )
    files = caller.files(clips, "known_speaker_references")
    return tuple((speaker_name(name), file) for name, file in zip(names, files, strict=True))


def _statistics(cue: Segment) -> dict[str, Any]:
    """The client's type requires these. A cue has no tokens of its own, and silence is never heard."""
    chances, text = [max(word.confidence, 0.01) for word in cue.timed_words()] or [1], cue.one_line.encode()
    return {
        "seek": round(100 * cue.start),
        "tokens": [],
        "temperature": 0.0,
        "avg_logprob": round(fmean(map(math.log, chances)), 3),
        "compression_ratio": round(len(text) / len(zlib.compress(text)), 3),
        "no_speech_prob": 0.0,
    }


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
