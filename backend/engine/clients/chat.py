"""Asks an OpenAI-compatible chat model for an answer that fits a schema."""

from typing import TypeVar

from pydantic import BaseModel

from backend.catalog import voxtral
from backend.engine.server import Server

Answer = TypeVar("Answer", bound=BaseModel)

_MAX_TOKENS = 1500


class Chat:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def fill(self, schema: type[Answer], instructions: str, message: str, salt: str) -> Answer:
        body = {
            # One message, since Voxtral's chat template has no system role.
            "messages": [{"role": "user", "content": f"{instructions}\n\n{message}"}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {
                    "name": schema.__name__,
                    "schema": schema.model_json_schema(),
                    "strict": True,
                },
            },
            "max_tokens": _MAX_TOKENS,
        }
        model = self._server.model
        if model.family == voxtral.FAMILY:  # OpenAI refuses a field that it does not know
            body["cache_salt"] = salt
        elif model.name:  # a server with one model needs no name
            body["model"] = model.name
        response = await self._server.post("/v1/chat/completions", json=body)
        try:
            return schema.model_validate_json(response.json()["choices"][0]["message"]["content"])
        except (ValueError, LookupError, TypeError) as error:
            raise self._server.error("its answer was cut off, or did not follow the schema") from error
