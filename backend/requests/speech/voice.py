"""A voice to speak in: one of Piper's, or a clone of a clip or an embedding."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import get_token, try_to_load_from_cache

from backend.catalog import ming, piper, pocket
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.catalog.speech import Abilities
from backend.errors import Refused
from backend.media.reference import Findings, examine
from backend.requests.speech.embedding import Embedding
from backend.requests.speech.sentences import clean, expected_seconds, is_speakable
from backend.settings import Settings

_MAX_TRANSCRIPT = 20_000  # characters
_ABILITIES = {ming.FAMILY: ming.ABILITIES, piper.FAMILY: piper.ABILITIES, pocket.FAMILY: pocket.ABILITIES}


@dataclass(frozen=True)
class Sample:
    """What a clone is made from, whichever model makes it: a clip or an embedding."""

    version: str  # a digest of the rest; all that is cached about a voice is filed under it
    clip: Path | None = None
    transcript: str = ""
    embedding: Embedding = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Voice:
    name: str
    model: Model
    sample: Sample | None = None  # None for a stock voice

    @property
    def can(self) -> Abilities:
        return abilities(self.model)


@dataclass(frozen=True)
class ReferenceRequest:
    """Trim a clip as the cloning model would have it, and write down what is said in it."""

    clip: Path
    warnings: tuple[str, ...]
    longest: float  # seconds
    listener: Model

    @property
    def title(self) -> str:
        return self.clip.name


def abilities(model: Model) -> Abilities:
    return _ABILITIES[model.family]


def make_sample(
    settings: Settings,
    clip: Path | None = None,
    transcript: str = "",
    embedding: Embedding = (),
    *,
    consent: bool,
) -> Sample:
    if clip and embedding:
        raise Refused("A voice comes from a clip or from an embedding, not both; remove one of them.")
    if not clip and not embedding:
        raise Refused("There is nothing to clone; record or upload a clip of the voice.")
    if not consent:
        raise Refused("Cloning a voice needs its speaker's consent; confirm that you have it.")
    if not clip:
        if transcript.strip():
            raise Refused("A transcript needs its clip; add the clip, or clear the transcript.")
        return Sample(hashlib.sha256(json.dumps(embedding).encode()).hexdigest(), embedding=embedding)
    findings = _examine(clip, settings)
    words = _transcript(transcript, findings.seconds)
    version = hashlib.sha256((findings.digest + words).encode()).hexdigest()
    return Sample(version, clip, words, warnings=findings.warnings)


def _examine(clip: Path, settings: Settings) -> Findings:
    if clip.is_file() and clip.stat().st_size > settings.max_upload_gb * 1e9:
        raise Refused(f"{clip.name} is over the limit of {settings.max_upload_gb:g} GB; give a shorter clip.")
    return examine(clip)


def _transcript(text: str, clip_seconds: float) -> str:
    if len(text) > _MAX_TRANSCRIPT:
        raise Refused(f"The transcript is over {_MAX_TRANSCRIPT:,} characters; give only its beginning.")
    words = clean(text)
    is_whole = clip_seconds <= ming.ABILITIES.longest_reference  # or else it is cut with its clip
    if is_whole and expected_seconds(words) > 2.5 * clip_seconds + 2:
        raise Refused(
            f"The transcript is too long for a clip of {clip_seconds:.0f} s; "
            "give only the words that are said in the clip."
        )
    return words if is_speakable(words) else ""


def stock_voice(lineup: Lineup, name: str | None = None) -> Voice:
    model = lineup.stock_voice(name)
    if lineup.settings.public and model.name not in piper.FEATURED:
        raise Refused(
            f"This studio has no voice called {model.name}; choose from {', '.join(piper.FEATURED)}."
        )
    return Voice(model.name, model)


def cloned_voice(lineup: Lineup, sample: Sample, name: str = "Your clip") -> Voice:
    model = lineup.clone()
    if obstacle := cloning_obstacle(model):
        raise Refused(obstacle)
    if sample.embedding and not abilities(model).takes_embedding:
        raise Refused(
            f"{model.family.label} cannot speak from an embedding; use a clip, "
            "or run Ming-omni-tts on a GPU or through QUARTET_CLONE_URL."
        )
    return Voice(name, model, sample)


def cloning_obstacle(model: Model) -> str | None:
    """What the host must do before this model can clone, as far as can be told without asking the hub."""
    if model.family != pocket.FAMILY or model.name != pocket.DEFAULT:
        return None
    is_here = isinstance(try_to_load_from_cache(model.name, pocket.WEIGHTS), str)
    return None if is_here or get_token() else pocket.LOGIN


def reference_request(lineup: Lineup, clip: Path) -> ReferenceRequest:
    longest = abilities(lineup.clone()).longest_reference
    return ReferenceRequest(clip, _examine(clip, lineup.settings).warnings, longest, lineup.listener())
