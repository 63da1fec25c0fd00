"""vLLM's routes for a model that writes text: from words, token ids, embeddings, or a question on audio."""

import base64
from collections.abc import Sequence
from typing import Any

from backend.engine.server import Server

Reply = tuple[str, bool]  # the text, and whether it reached its end


class Completer:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def context_length(self) -> int:
        """In tokens. A small card gives Voxtral less than its full context."""
        return int((await self._server.get("/v1/models")).json()["data"][0]["max_model_len"])

    async def detokenize(self, token_ids: Sequence[int]) -> str:
        """Special tokens are kept."""
        response = await self._server.post("/detokenize", json={"tokens": token_ids})
        return str(response.json()["prompt"])

    async def complete(self, prompt: str | Sequence[int] | bytes, fields: dict[str, Any]) -> Reply:
        """Bytes are embeddings, as torch.save writes them."""
        given = {"prompt_embeds": _base64(prompt)} if isinstance(prompt, bytes) else {"prompt": prompt}
        choice = await self._choice("/v1/completions", given | fields)
        return choice["text"], choice["finish_reason"] != "length"

    async def answer(self, clips: Sequence[bytes], question: str, fields: dict[str, Any]) -> Reply:
        """About WAV clips."""
        content: list[dict[str, Any]] = [
            {"type": "input_audio", "input_audio": {"data": _base64(clip), "format": "wav"}} for clip in clips
        ]
        content += [{"type": "text", "text": question}] if question else []
        messages = [{"role": "user", "content": content}]
        choice = await self._choice("/v1/chat/completions", {"messages": messages} | fields)
        return choice["message"]["content"] or "", choice["finish_reason"] != "length"

    async def _choice(self, route: str, body: dict[str, Any]) -> Any:
        return (await self._server.post(route, json=body)).json()["choices"][0]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
