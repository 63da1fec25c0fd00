"""A model that turns speech into text, through OpenAI's routes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import TypeAdapter

from backend.engine.model import Family, Model
from backend.engine.server import Server
from backend.media.audio.samples import Samples, wav_bytes
from backend.media.captions.transcript import Word
from backend.media.text.languages import LANGUAGES
from backend.models.roles import BY_NAME

WINDOW_SECONDS = 30  # all that is heard at once
SQUEEZED_SECONDS = 45  # A family that times words can squeeze this much into a window, with more slips.
# Only these are detected reliably. A strong accent or noise passes for one of the rest.
WELL_KNOWN = frozenset(
    "ar bg ca cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv ta th tr uk vi zh".split()  # noqa: SIM905
)
_SPECIAL_TOKEN = re.compile(r"<\|[^|]*\|>")


@dataclass(frozen=True)
class Heard:
    """The language and the words are known only to a family that times words."""

    text: str
    language: str = ""
    words: tuple[Word, ...] = ()
    confidence: float = 1  # the chance that `language` is right


HEARD = TypeAdapter(Heard)


@dataclass(frozen=True, kw_only=True, eq=False)
class TranscriberFamily(Family):
    languages: Collection[str] = tuple(LANGUAGES)
    spelled_out: Collection[str] = ()  # languages that take so many tokens that a window overruns its decoder
    hint_bytes: int = 0  # the most names and jargon that it takes
    translating: str | None = None  # a pattern for the names of the checkpoints that translate into English
    times_words: bool = False  # it also tells the language, and aligns any text
    takes_sampling: bool = True
    max_tokens: int | None = None  # for one window

    def longest_piece(self, language: str) -> int:
        """Returns the seconds of speech whose text fits in the decoder."""
        return 10 if language in self.spelled_out else WINDOW_SECONDS

    def translates(self, name: str) -> bool:
        checkpoint = name.lower().rstrip("/").rpartition("/")[2]
        return self.translating is not None and bool(re.match(self.translating, checkpoint))


Transcriber = Annotated[Model[TranscriberFamily], BY_NAME]


class TranscriptionClient:
    """Sends 16 kHz samples. `media.audio.pauses` cuts what is longer than a window."""

    def __init__(self, server: Server) -> None:
        self._server = server

    async def transcribe(
        self,
        samples: Samples,
        *,
        language: str = "",
        hint: str = "",
        expected: str = "",
        translate: bool = False,
        word_times: bool = False,
        sampling: Mapping[str, float] | None = None,
    ) -> Heard:
        """Transcribes a clip. `hint` holds names to spell right, and `sampling` overrides ours.

        With an `expected` text our own runner is faster and greedy. That text does not sway what it hears.
        """
        fields = {
            "language": language,
            "prompt": _SPECIAL_TOKEN.sub(" ", hint),
            "expected": expected,
            "timestamp_granularities[]": "word" if word_times else "",
            # With verbose_json, vLLM drops text that has no closing timestamp.
            "response_format": "json",
            "temperature": "0",
            "max_completion_tokens": str(getattr(self._server.model.family, "max_tokens", None) or ""),
            **{name: str(value) for name, value in (sampling or {}).items()},
        }
        return await self._send("translations" if translate else "transcriptions", samples, fields)

    async def identify(self, samples: Samples, *, quickly: bool = False) -> Heard:
        """Detects the language. Only a family that times words can."""
        return await self._send("languages", samples, {"quickly": "yes" * quickly})

    async def align(self, samples: Samples, text: str, language: str, *, translated: bool = False) -> Heard:
        """Times the words of a text that another model heard. Only a family that times words can."""
        fields = {"text": text, "language": language, "task": "translate" if translated else "transcribe"}
        return await self._send("alignments", samples, fields)

    async def _send(self, route: str, samples: Samples, fields: dict[str, str]) -> Heard:
        response = await self._server.post(
            f"/v1/audio/{route}",
            data={name: value for name, value in fields.items() if value},
            files={"file": ("speech.wav", wav_bytes(samples), "audio/wav")},
        )
        with self._server.decoding():
            heard = HEARD.validate_json(response.content)
        return replace(heard, text=heard.text.strip())
