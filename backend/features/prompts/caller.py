"""Whose prompts these are: what they may name, and which files they may reach."""

import base64
import mimetypes
import os
import re
import reprlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

import numpy as np

from backend.errors import Refused
from backend.features.speech.voice import Voice
from backend.features.transcription.recording import check_size
from backend.media.audio import wav_bytes
from backend.media.reading.lexicon import Lexicon
from backend.models.registry import Registry

Modality = Literal["video", "image", "audio", "text"]

_DATA_URL = re.compile(r"data:([^;,]*+)[^,]*;base64,", re.IGNORECASE)


@dataclass(frozen=True)
class Caller:
    registry: Registry
    model: Callable[[Modality, str], str | None]  # a name as the registry takes it; None is the default
    voice: Callable[[str], Voice]
    scratch: Path  # for what arrives inline; it must last until the request is submitted
    folders: tuple[Path, ...] = ()  # where relative paths start. With none, no path is opened
    lexicon: Lexicon | None = None

    def files(self, given: Any, field: str) -> list[Path]:
        """vLLM takes one item or a list of them."""
        if given is None:
            return []
        items = given if isinstance(given, list) and not _is_samples(given) else [given]
        return [self.file(item, field) for item in items]

    def file(self, given: Any, field: str) -> Path:
        if isinstance(given, Path):  # an upload; no JSON can pass for one
            return given
        if _is_samples(given):
            samples, rate = given
            return self.keep(_as_wav(samples, rate, field), field, ".wav")
        if isinstance(given, str) and (header := _DATA_URL.match(given)):
            suffix = mimetypes.guess_extension(header[1].lower()) or ""
            return self.keep(from_base64(given[header.end() :], field), field, suffix)
        if self.folders and isinstance(given, str) and not re.match(r"(?i)https?://|data:", given):
            return self._find(unquote(given[7:]) if given.startswith("file://") else given, field)
        ways = "a path or a base64 data: URL" if self.folders else "a base64 data: URL"
        raise Refused(f"{field} cannot be {reprlib.repr(given)}; give {ways}. No address is fetched.")

    def keep(self, data: bytes, field: str, suffix: str) -> Path:
        check_size(field, len(data), self.registry.settings)
        path = Path(tempfile.mkdtemp(dir=self.scratch), field.rpartition(".")[2] + suffix)
        path.write_bytes(data)
        return path

    def _find(self, name: str, field: str) -> Path:
        # Unlike Path's, these two take any name, however long or odd.
        for folder in self.folders:
            if os.path.isfile(path := folder / os.path.expanduser(name)):  # noqa: PTH111, PTH113
                return path.absolute()
        raise Refused(f"{field}: there is no file {name[:200]!r}; check the path.")


def from_base64(text: str, field: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise Refused(f"{field} is not valid base64; encode the whole file again.") from error


def _is_samples(given: Any) -> bool:
    """vLLM's `(samples, rate)`, as JSON writes it."""
    match given:
        case [list(), int() | float()]:
            return True
    return False


def _as_wav(samples: list[Any], rate: float, field: str) -> bytes:
    if not (
        all(type(sample) in (int, float) and abs(sample) <= 2 for sample in samples) and 1e3 <= rate <= 4e5
    ):
        raise Refused(f"{field} is not [samples, rate]; give one channel from -1 to 1, and a rate in hertz.")
    return wav_bytes(np.array(samples, np.float32), round(rate))
