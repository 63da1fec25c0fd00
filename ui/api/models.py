"""/v1/models, and the voices that /v1/audio/speech takes."""

import asyncio
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from backend.errors import NotFound
from backend.features.prompts.caller import OPENAI_VOICES
from backend.features.prompts.names import model_names
from backend.features.prompts.request import MODALITIES
from backend.features.speech.voice import STOCK_VOICES
from backend.studio import Studio
from ui.web.visitors import owner_of


@dataclass(frozen=True)
class Models:
    studio: Studio

    async def listing(self, _: Request) -> Response:
        return JSONResponse({"object": "list", "data": list((await asyncio.to_thread(self._all)).values())})

    async def one(self, call: Request) -> Response:
        name = call.path_params["name"]
        if found := (await asyncio.to_thread(self._all)).get(name):
            return JSONResponse(found)
        raise NotFound(f'The model "{name[:100]}" is not on this server; see /v1/models.')

    async def voices(self, call: Request) -> Response:
        saved = await asyncio.to_thread(self.studio.voices(owner_of(call)).records)
        names = [*(record.name for record in saved), *STOCK_VOICES, *OPENAI_VOICES]
        return JSONResponse({"voices": list(dict.fromkeys(names))})

    def _all(self) -> dict[str, dict[str, Any]]:
        models: dict[str, dict[str, Any]] = {}
        for modality in MODALITIES:
            for name in model_names(self.studio.registry, modality):
                blank = {"id": name, "object": "model", "created": 0, "owned_by": "quartet", "modalities": []}
                models.setdefault(name, blank)["modalities"].append(modality)
        return models
