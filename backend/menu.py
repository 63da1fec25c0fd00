"""What a program can name: OpenAI's names for our defaults, and the models that are already here.

A remote caller can start no model's download, and open no folder but those that the host chose.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from huggingface_hub import CacheNotFound, scan_cache_dir

from backend.catalog import piper
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.engine import weights
from backend.errors import NotFound, Refused
from backend.requests.prompts.caller import Caller, Modality
from backend.requests.speech.voice import Voice, stock_voice
from backend.voices.library import Library

# The name that is listed, and a pattern for its older and newer kin.
OPENAI_MODELS: dict[Modality, tuple[str, str]] = {
    "video": ("sora-2", r"sora.*"),
    "image": ("gpt-image-1", r"(gpt|chatgpt)-image.*|dall-e-\d"),
    "audio": ("tts-1", r"tts-1.*|gpt-[\w.-]*tts.*"),
    "text": ("whisper-1", r"whisper-1|gpt-[\w.-]*transcribe.*"),
}
# Spread over the stock voices, so that a program which casts two of them gets two speakers more often.
OPENAI_VOICES = {
    **dict.fromkeys(("default", "alloy", "ash", "cedar", "echo", "onyx", "verse"), piper.DEFAULT),
    **dict.fromkeys(("coral", "marin", "nova", "sage", "shimmer"), "en_US-ljspeech-medium"),
    **dict.fromkeys(("ballad", "fable"), "en_GB-cori-high"),
}
# A file that tells which job a downloaded checkpoint is for, and what it then holds.
_MARKS: dict[Modality, tuple[tuple[str, bytes], ...]] = {
    "video": (("model_index.json", b"LingBot"),),
    "image": (("model_index.json", b"_class_name"),),
    "audio": (("config.json", b"BailingMMNative"),),
    "text": (("config.json", b"WhisperForConditionalGeneration"), ("params.json", b"whisper_model_args")),
}


@dataclass(frozen=True)
class Menu:
    lineup: Lineup

    def pick(self, modality: Modality, name: str) -> str | None:
        """The name as the lineup takes it, or None for the default."""
        if not name or is_openai_name(modality, name):
            return None
        for model in self._models(modality):
            if name in (model.name, listed_name(model)):
                return model.name
        known = ", ".join(self.names(modality))
        cure = f"use one of {known}" if known else "it has none for this job"
        raise NotFound(f'The model "{name[:100]}" is not on this server; {cure}.')

    def names(self, modality: Modality) -> list[str]:
        found = list(dict.fromkeys(map(listed_name, self._models(modality))))
        return [OPENAI_MODELS[modality][0], *found] if found else []

    def _models(self, modality: Modality) -> Iterator[Model]:
        """The configured ones first, which takes no look at the disk."""
        yield from self._configured(modality)
        for name in _downloaded(modality):
            with suppress(Refused):  # it needs a GPU
                model = self._named(modality, name)
                # A server at a URL has one model, and a Ming checkpoint is nothing to pocket-tts.
                if not model.url and not (modality == "audio" and model.family.runner):
                    yield model

    def _configured(self, modality: Modality) -> list[Model]:
        lineup = self.lineup
        match modality:
            case "video":
                return [lineup.video()] if lineup.generates_video else []
            case "image":
                return [lineup.image()]
            case "audio":
                return [lineup.clone(), *map(lineup.stock_voice, piper.FEATURED)]
        return [lineup.transcriber(), lineup.whisper()]

    def _named(self, modality: Modality, name: str) -> Model:
        lineup = self.lineup
        by_job = {"video": lineup.video, "image": lineup.image, "audio": lineup.clone}
        return by_job.get(modality, lineup.transcriber)(name)


def is_openai_name(modality: Modality, name: str) -> bool:
    return bool(re.fullmatch(OPENAI_MODELS[modality][1], name))


def find_voice(lineup: Lineup, home: Path, name: str) -> Voice:
    """A visitor's own voice outranks OpenAI's of the same name."""
    library = Library(home)
    if name.lower() in OPENAI_VOICES and not library.has(name):
        return stock_voice(lineup, OPENAI_VOICES[name.lower()])
    return library.voice(lineup, name)


def remote_caller(lineup: Lineup, home: Path, scratch: Path) -> Caller:
    return Caller(lineup, Menu(lineup).pick, partial(find_voice, lineup, home), scratch)


def local_caller(lineup: Lineup, home: Path, scratch: Path, folders: tuple[Path, ...]) -> Caller:
    """The host at the command line, who can name any model and any file."""

    def pick(modality: Modality, name: str) -> str | None:
        return None if is_openai_name(modality, name) else name

    return Caller(lineup, pick, partial(find_voice, lineup, home), scratch, folders)


def listed_name(model: Model) -> str:
    return Path(model.name).name if weights.is_folder(model) else model.name


def _downloaded(modality: Modality) -> Iterator[str]:
    try:
        repositories = sorted(scan_cache_dir().repos, key=lambda repository: repository.repo_id)
    except CacheNotFound:
        return
    for repository in repositories:
        if (revision := repository.refs.get("main")) and repository.repo_type == "model":
            files = ((revision.snapshot_path / name, mark) for name, mark in _MARKS[modality])
            has_weights = any(file.file_name.endswith((".safetensors", ".bin")) for file in revision.files)
            if has_weights and any(file.is_file() and mark in file.read_bytes() for file, mark in files):
                yield repository.repo_id
