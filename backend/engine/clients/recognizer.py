"""Speech to text, from Voxtral or Whisper on vLLM or from the CPU runner."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from backend.catalog import voxtral
from backend.engine.server import Server
from backend.media.audio import Samples, wav_bytes
from backend.media.transcript import Word

_SPECIAL_TOKEN = re.compile(r"<\|[^|]*\|>")


@dataclass(frozen=True)
class Heard:
    """Only the CPU runner knows the language and the words' times."""

    text: str
    language: str = ""
    words: tuple[Word, ...] = ()


HEARD = TypeAdapter(Heard)


class Recognizer:
    """Takes 16 kHz samples. Whisper hears 30 s at most; `media.pauses` cuts what is longer."""

    def __init__(self, server: Server) -> None:
        self._server = server

    async def transcribe(
        self,
        samples: Samples,
        *,
        language: str = "",
        hint: str = "",
        translate: bool = False,
        word_times: bool = False,
        sampling: Mapping[str, float] | None = None,
    ) -> Heard:
        """`hint` holds names to spell right. It and `translate` (to English) are Whisper's alone.

        `sampling` holds vLLM's own parameters, which replace ours.
        """
        fields = {
            "language": language,
            "prompt": _SPECIAL_TOKEN.sub(" ", hint),
            "timestamp_granularities[]": "word" if word_times else "",
            # Never verbose_json: vLLM then drops text that has no closing timestamp.
            "response_format": "json",
            "temperature": "0",
            # Voxtral's context is long enough for a model that repeats itself to go on for minutes.
            "max_completion_tokens": "1000" if self._server.model.family == voxtral.FAMILY else "",
            **{name: str(value) for name, value in (sampling or {}).items()},
        }
        return await self._send("translations" if translate else "transcriptions", samples, fields)

    async def identify(self, samples: Samples) -> str:
        """The language's code. For the CPU runner only."""
        return (await self._send("languages", samples, {})).language

    async def align(
        self, samples: Samples, text: str, language: str, *, translated: bool = False
    ) -> tuple[Word, ...]:
        """Times the words of a text that another model heard. For the CPU runner only."""
        fields = {"text": text, "language": language, "task": "translate" if translated else "transcribe"}
        return (await self._send("alignments", samples, fields)).words

    async def _send(self, route: str, samples: Samples, fields: dict[str, str]) -> Heard:
        response = await self._server.post(
            f"/v1/audio/{route}",
            data={name: value for name, value in fields.items() if value},
            files={"file": ("speech.wav", wav_bytes(samples), "audio/wav")},
        )
        heard = HEARD.validate_json(response.content)
        return Heard(heard.text.strip(), heard.language, heard.words)
