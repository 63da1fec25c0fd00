"""Asks a server for one image or one clip, and leaves nothing of it running or stored there."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from backend.engine.events import Event
from backend.engine.server import Server
from backend.errors import ModelError
from backend.requests.visual.generation import Generation

OnStep = Callable[[int], None]  # steps done

_IMAGES, _VIDEOS = "/v1/images/generations", "/v1/videos"
_SMALLEST_IMAGE = {"prompt": ".", "size": "16x16", "num_inference_steps": 1, "guidance_scale": 1}
# The model idles from the end of a clip until we notice. While steps remain, only a failure could be news.
_POLL_SECONDS, _POLL_BETWEEN_STEPS_SECONDS = 0.015, 0.5


class Painter:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def image(self, request: Generation, seed: int, on_step: OnStep) -> bytes:
        """A PNG."""
        try:
            with self._server.listen(_Steps(on_step)):
                response = await self._server.post(_IMAGES, json=_fields(request, seed))
        except asyncio.CancelledError:
            await self._drain()
            raise
        return base64.b64decode(response.json()["data"][0]["b64_json"])

    async def video(self, request: Generation, seed: int, picture: bytes | None, on_step: OnStep) -> bytes:
        """An MP4. The picture is a PNG of the clip's size, since the server would stretch any other."""
        steps = _Steps(on_step)
        # Shielded, because a clip whose address we never heard could not be stopped.
        submitted = asyncio.create_task(self._submit(request, seed, picture))
        try:
            with self._server.listen(steps):
                address = await asyncio.shield(submitted)
                while not await self._is_complete(address):
                    await steps.pause()
            return (await self._server.get(f"{address}/content")).content
        except asyncio.CancelledError:
            await self._remove(submitted)
            await self._drain()
            raise
        finally:
            await self._remove(submitted)  # after a cancel, again: a busy server may refuse the first

    async def _submit(self, request: Generation, seed: int, picture: bytes | None) -> str:
        fields = {**_fields(request, seed), "num_frames": request.num_frames, "fps": request.fps}
        parts: dict[str, Any] = {name: (None, str(value)) for name, value in fields.items()}
        if picture:
            parts["input_reference"] = ("picture.png", picture, "image/png")
        response = await self._server.post(_VIDEOS, files=parts)
        return f"{_VIDEOS}/{response.json()['id']}"

    async def _is_complete(self, address: str) -> bool:
        """A failed clip answers with an error status, which raises."""
        return bool((await self._server.get(address)).json()["status"] == "completed")

    async def _remove(self, submitted: asyncio.Task[str]) -> None:
        with suppress(ModelError):
            await self._server.delete(await submitted)

    async def _drain(self) -> None:
        """Returns once LingBot is free.

        vLLM-Omni confirms a cancel at once, though the stock pipeline computes on to its last step and ours
        to its next. It takes one request at a time, so the answer to another proves that the first is over.
        """
        if not self._server.model.family.runner:
            with suppress(ModelError):
                await self._server.post(_IMAGES, json=_SMALLEST_IMAGE)


class _Steps:
    """Listens to the model's process."""

    def __init__(self, on_step: OnStep) -> None:
        self._on_step = on_step
        self._begun, self._ended = False, asyncio.Event()

    def __call__(self, event: Event) -> None:
        if "step" in event:
            self._begun = True
            self._on_step(event["step"])
            if event["step"] == event["of"]:
                self._ended.set()

    async def pause(self) -> None:
        """Until the next poll is due."""
        if self._begun and not self._ended.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_BETWEEN_STEPS_SECONDS):
                    await self._ended.wait()
        else:
            await asyncio.sleep(_POLL_SECONDS)


def _fields(request: Generation, seed: int) -> dict[str, Any]:
    fields = {
        "prompt": request.prompt,
        "negative_prompt": request.negative_prompt,
        "size": f"{request.width}x{request.height}",
        "num_inference_steps": request.steps,
        "guidance_scale": request.guidance,
        "flow_shift": request.shift,
        "seed": seed,
    }
    return {name: value for name, value in fields.items() if value is not None}
