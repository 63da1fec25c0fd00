"""OpenAI's /v1/files: uploads that a job can name by their ids."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from backend.errors import Refused
from backend.features.prompts.fields import Fields
from backend.features.prompts.sent_files import SentFiles, hours_kept
from backend.features.specs.base import File
from backend.studio import Studio
from ui.api import calls
from ui.web.routes import INERT
from ui.web.visitors import owner_of


class Upload(Fields):
    file: File
    purpose: str = "user_data"


@dataclass(frozen=True)
class Files:
    studio: Studio

    async def create(self, call: Request) -> Response:
        async with calls.form_of(call, self.studio.settings) as form:
            if not isinstance(upload := Upload.read(form).file, UploadFile):
                raise Refused('There is no file; upload one in the multipart field "file".')
            path = await asyncio.to_thread(self._of(call).add, upload.filename or "file", upload.file)
        return JSONResponse(self._shown(path))

    def listing(self, call: Request) -> Response:
        return JSONResponse(
            {"object": "list", "data": list(map(self._shown, self._of(call).all())), "has_more": False}
        )

    def one(self, call: Request) -> Response:
        return JSONResponse(self._shown(self._of(call).path(call.path_params["id"])))

    def content(self, call: Request) -> Response:
        path = self._of(call).path(call.path_params["id"])
        return FileResponse(path, headers=INERT, filename=path.name)

    def delete(self, call: Request) -> Response:
        self._of(call).delete(call.path_params["id"])
        return JSONResponse({"id": call.path_params["id"], "object": "file", "deleted": True})

    def _of(self, call: Request) -> SentFiles:
        return self.studio.sent_files(owner_of(call))

    def _shown(self, path: Path) -> dict[str, Any]:
        stat, hours = path.stat(), hours_kept(self.studio.settings)
        return {
            "id": path.parent.name,
            "object": "file",
            "filename": path.name,
            "bytes": stat.st_size,
            "created_at": int(stat.st_mtime),
            "expires_at": int(stat.st_mtime + 3600 * hours),
            "purpose": "user_data",
            "status": "processed",
        }
