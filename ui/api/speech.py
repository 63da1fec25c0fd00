"""OpenAI's /v1/audio/speech, with vLLM-Omni's fields for cloning. Each sentence is sent as it is spoken."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import Literal

import soundfile
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from backend.errors import QuartetError
from backend.features.prompts.caller import Caller
from backend.features.prompts.speech import Voicing, casting
from backend.features.speech.request import Options, SpeechRequest
from backend.features.speech.result import takes_so_far
from backend.jobs.job import Job
from backend.media import live
from backend.studio import Studio
from ui.api import calls

_STATE_THEIR_LENGTH = ("wav", "flac")


class Body(Voicing):
    input: str
    model: str = ""
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm"] = "mp3"
    stream_format: Literal["audio", "sse"] | None = None
    stream: bool | None = None


@dataclass(frozen=True)
class Speech:
    studio: Studio

    async def create(self, call: Request) -> Response:
        given = await calls.object_of(call, self.studio.settings)
        match given:
            case {"voice": {"id": name}}:  # how OpenAI names a custom voice
                given["voice"] = name
        body = await asyncio.to_thread(Body.read, given)
        async with AsyncExitStack() as stack:
            caller = stack.enter_context(calls.caller_of(self.studio, call))
            request, note = await asyncio.to_thread(_request, body, caller)
            reply = await self._reply(body, request, call, stack)
        reply.headers.update({"X-Quartet-Note": note} if note else {})
        return reply

    async def _reply(
        self, body: Body, request: SpeechRequest, call: Request, stack: AsyncExitStack
    ) -> Response:
        media_type = live.FORMATS[body.response_format][0]
        job = await stack.enter_async_context(calls.attached(self.studio, request, call))
        if _goes_whole(body, request, call):
            await calls.until_done(self.studio, job, call)
            file = self.studio.file(job.id, f"speech.{body.response_format}", job.owner)
            return Response(await asyncio.to_thread(file.read_bytes), media_type=media_type)
        encoding = live.encoding(self._samples(job), request.rate, body.response_format)
        sound = await stack.enter_async_context(encoding)
        await self._until_first_take(job, call)
        if body.stream_format == "sse":
            return calls.Stream(_events(sound), "text/event-stream", stack.pop_all())
        return calls.Stream(sound, media_type, stack.pop_all())

    async def _until_first_take(self, job: Job, call: Request) -> None:
        """Until then, a failure can still have its own status."""
        while not ((job := await calls.refreshed(self.studio, job)).result and job.result.files):
            if job.state.is_final:
                return calls.check_done(job)
            if await call.is_disconnected():
                raise ClientDisconnect
            await asyncio.sleep(calls.POLL_SECONDS)

    async def _samples(self, job: Job) -> AsyncIterator[bytes]:
        request, sent = job.request, 0
        find = partial(self.studio.file, job.id, owner=job.owner)
        while not job.state.is_final:
            await asyncio.sleep(calls.POLL_SECONDS)
            job = await calls.refreshed(self.studio, job)
            takes = await asyncio.to_thread(takes_so_far, request, job.result, find) if job.result else []
            for passage, name in takes[sent:]:
                samples, _ = await asyncio.to_thread(soundfile.read, find(name), dtype="int16")
                yield _silence(passage[0].pause, request.rate) + samples.tobytes()
                sent += 1
        calls.check_done(job)
        yield _silence(request.closing_pause, request.rate)


def _request(body: Body, caller: Caller) -> tuple[SpeechRequest, str]:
    # A line that has been sent cannot be taken again.
    stored = body.response_format if body.response_format in _STATE_THEIR_LENGTH else "wav"
    options = Options(check=False, takes=1, format=stored)
    # Programs send OpenAI's `instructions` whatever the voice, and expect speech all the same.
    chosen, note = casting(body, caller.model("audio", body.model), caller, options).within_reach()
    return chosen.saying(body.input, caller.registry), note


def _goes_whole(body: Body, request: SpeechRequest, call: Request) -> bool:
    """A streamed WAV or FLAC file cannot state its length, so it is streamed only where that gains time."""
    if body.response_format not in _STATE_THEIR_LENGTH or body.stream_format or body.stream:
        return False
    # The openai client says whether it will read the reply as it comes.
    buffers = "x-stainless-lang" in call.headers and call.headers.get("x-stainless-raw-response") != "stream"
    return buffers or body.stream is False or body.response_format == "flac" or len(request.passages) == 1


def _silence(seconds: float, rate: int) -> bytes:
    return bytes(2 * round(seconds * rate))


async def _events(sound: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    try:
        async for chunk in sound:
            yield calls.event(type="speech.audio.delta", audio=base64.b64encode(chunk).decode())
        yield calls.event(type="speech.audio.done")
    except QuartetError as error:
        yield calls.event(type="speech.audio.error", error=calls.error_body(error))
