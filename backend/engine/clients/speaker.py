"""Speech from any model: vLLM-Omni's route, which the Piper and pocket-tts runners answer too."""

import base64
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import soundfile

from backend.catalog import ming
from backend.engine.server import Server
from backend.media.mix import wav_seconds
from backend.requests.speech.embedding import Embedding
from backend.requests.speech.style import Style


@dataclass(frozen=True)
class Reference:
    """A voice as its model takes it. A stock voice's is empty."""

    clip: bytes = b""  # WAV
    transcript: str = ""
    embedding: Embedding = ()


class Speaker:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def speak(self, text: str, voice: Reference, style: Style, max_seconds: float, seed: int) -> bytes:
        """A WAV file. The model is stopped at `max_seconds`. Only a stock voice follows the seed."""
        if self._server.model.family == ming.FAMILY:
            body = {"input": _plain(text), **_ming_voice(voice, style), **_ming_controls(style, max_seconds)}
        else:
            body = {"input": text, "speed": style.pace, "max_seconds": max_seconds}
            body |= {"ref_audio": _data_url(voice.clip)} if voice.clip else {"seed": seed}
        return await self._post(body)

    async def converse(
        self, turns: Iterable[tuple[int, str]], voices: Sequence[Reference], style: Style, max_seconds: float
    ) -> bytes:
        """Ming's podcast mode. A turn is an index into `voices` and the words."""
        body = {
            "input": _dialogue(turns),
            "ref_audio": [_data_url(voice.clip) for voice in voices],
            "ref_text": _dialogue(enumerate(voice.transcript for voice in voices)),
            **_ming_controls(style, max_seconds),
        }
        if all(voice.embedding for voice in voices):
            body["speaker_embedding"] = [voice.embedding for voice in voices]
        return await self._post(body)

    async def _post(self, body: dict[str, Any]) -> bytes:
        response = await self._server.post("/v1/audio/speech", json={**body, "response_format": "wav"})
        try:
            wav_seconds(response.content)
        except soundfile.LibsndfileError:
            raise self._server.error("its answer was not a WAV file") from None
        return response.content


class Encoder:
    """Ming's speaker encoder."""

    def __init__(self, server: Server) -> None:
        self._server = server

    async def embed(self, wav: bytes) -> Embedding:
        response = await self._server.post("/v1/audio/embeddings", files={"file": ("clip.wav", wav)})
        return tuple(response.json()["embedding"])


def _ming_voice(voice: Reference, style: Style) -> dict[str, Any]:
    """One clip or one embedding: the server refuses the two together."""
    if style.chosen:
        # Continuing a clip would carry its delivery over, whatever the style says.
        voice = replace(voice, transcript="")
    if voice.transcript:
        return {"ref_audio": _data_url(voice.clip), "ref_text": _plain(voice.transcript)}
    return {"speaker_embedding": voice.embedding} if voice.embedding else {"ref_audio": _data_url(voice.clip)}


def _ming_controls(style: Style, max_seconds: float) -> dict[str, Any]:
    tokens = min(max(math.ceil(max_seconds / ming.TOKEN_SECONDS), ming.MIN_TOKENS), ming.MAX_TOKENS)
    instructions = replace(style, description=_plain(style.description)).instructions
    return {"max_new_tokens": tokens, **({"instructions": instructions} if style.chosen else {})}


def _dialogue(turns: Iterable[tuple[int, str]]) -> str:
    return "".join(f" speaker_{index + 1}:{_plain(words)}\n" for index, words in turns)


def _plain(text: str) -> str:
    """Breaks up what Ming would obey rather than say: special tokens, speaker labels, a music prompt."""
    text = re.sub(r"<(?=\S)|\|>", " ", text)
    text = re.sub(r"(?i)(speaker)_", r"\1 ", text)
    return re.sub(r"(?i)(duration):", r"\1,", text)


def _data_url(wav: bytes) -> str:
    return "data:audio/wav;base64," + base64.b64encode(wav).decode()
