"""Counts each upload against its visitor's allowance as it arrives, on Gradio's route and on ours."""

import asyncio
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backend.errors import DISK_FULL, Busy, is_disk_full
from backend.studio import Studio
from ui.web.login import refusal

_LONGEST_FIELDS = 64_000  # bytes


class UploadMeter:
    def __init__(self, app: ASGIApp, studio: Studio) -> None:
        self._app, self._studio = app, studio

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            "quartet.owner" not in scope
            or "multipart" not in Headers(scope=scope).get("content-type", "").lower()
        ):
            return await self._app(scope, receive, send)
        owner, disk = scope["quartet.owner"], self._studio.disk
        stated = int(Headers(scope=scope).get("content-length", 0))
        largest = self._studio.settings.max_upload_gb * 1e9
        try:
            with disk.receiving(owner, await asyncio.to_thread(disk.used, owner)) as grow_to:
                # Past the largest size, the route's own refusal is the clearer one.
                if min(stated, largest) > self._studio.data.free_bytes():
                    return await refusal(507, DISK_FULL)(scope, receive, send)
                upload = _Upload(receive, send, grow_to)
                await self._app(scope, upload.receive, upload.send)
                if upload.refused:
                    raise upload.refused
        except Busy as error:
            await refusal(429, str(error))(scope, receive, send)
        except OSError as error:
            if not is_disk_full(error):
                raise
            await refusal(507, DISK_FULL)(scope, receive, send)


class _Upload:
    """Stops a form with the one error after which Gradio deletes what it has stored of it."""

    def __init__(self, receive: Receive, send: Send, grow_to: Callable[[int], None]) -> None:
        self.refused: Busy | None = None
        self._receive, self._send, self._grow_to = receive, send, grow_to
        self._size, self._is_whole, self._has_file = 0, False, False

    async def receive(self) -> Message:
        message = await self._receive()
        if self._is_whole:
            return message
        if message["type"] == "http.disconnect":
            raise MultiPartException("The upload was dropped.")
        self._size += len(message.get("body", b""))
        self._is_whole = not message.get("more_body")
        # OpenAI's client sends a form even for a video from words alone.
        self._has_file |= self._size > _LONGEST_FIELDS or b"filename=" in message.get("body", b"")
        try:
            if self._has_file:
                self._grow_to(self._size)
        except Busy as error:
            self.refused = error
            raise MultiPartException(str(error)) from error
        return message

    async def send(self, message: Message) -> None:
        if not self.refused:
            await self._send(message)
