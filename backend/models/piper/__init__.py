"""Piper: stock voices, always on the CPU."""

import csv
import re
from pathlib import Path

from backend.models.roles.speech import PACES, StockFamily, StockVoice

_NAME = re.compile(r"[a-z]{2,3}_[A-Z]{2}-\w+-(?:x_low|low|medium|high)")


def _spelled(name: str) -> str | None:
    language, _, rest = name.strip().lower().partition("_")
    return next(filter(_NAME.fullmatch, (name, f"{language}_{rest[:2].upper()}{rest[2:]}")), None)


def _files_of(name: str) -> tuple[str, ...]:
    locale, speaker, quality = name.split("-")
    stem = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}"
    return f"{stem}.onnx", f"{stem}.onnx.json"


def _catalogue() -> tuple[StockVoice, ...]:
    """From the repository's voices.json and each voice's card. A language's best come first."""
    with Path(__file__).with_name("voices.csv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return tuple(StockVoice(**row | {"megabytes": int(row["megabytes"])}) for row in rows)  # type: ignore[arg-type]


FAMILY = StockFamily(
    label="Piper",
    roles=("voice",),
    default="en_US-john-medium",
    download_gb=(("-medium$", 0.06), ("-high$", 0.11)),
    featured={
        "en_US-john-medium": "John · US English",
        "en_US-ljspeech-medium": "Linda · US English",
        "en_GB-cori-high": "Cori · British English",
    },
    repo="rhasspy/piper-voices",
    catalogue=_catalogue(),
    spelled=_spelled,
    files_of=_files_of,
    memory_gib=0.6,
    runner=f"{__name__}.runner",
    slots=2,
    rate=22050,
    controls={"speed": tuple(PACES)},
)
FAMILIES = (FAMILY,)
