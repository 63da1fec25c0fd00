"""What the engine needs to know about a model."""

from dataclasses import dataclass
from typing import Literal

# "gpu" is the shared card. "elsewhere" is not ours to plan: a remote server, or a model's own card.
Pool = Literal["gpu", "host", "elsewhere"]


@dataclass(frozen=True)
class Family:
    """Checkpoints that are fetched, started and called in the same way."""

    label: str
    memory_gib: float  # an estimate of the peak: on the card for vLLM, in host memory for a runner
    weights_gib: float = 0  # the host memory it takes when asleep; 0 if it never sleeps
    runner: str | None = None  # the module that serves it; None means `vllm serve`
    flags: tuple[str, ...] = ()  # for `vllm serve`
    stages: tuple[float, ...] = (1.0,)  # each vLLM stage's share of memory_gib; empty if none takes a cap
    tight_flags: tuple[str, ...] = ()  # added on a card with less than memory_gib
    slots: int = 1  # calls at a time
    files: tuple[str, ...] = ("*",)  # what to download
    legacy_files: tuple[str, ...] = ()  # downloaded too when `files` hold no safetensors
    converts: bool = False  # the runner's module has convert(source, target), to be run once
    turn_seconds: float = 4  # roughly what one call takes
    load_seconds: float = 900  # to start
    stall_seconds: float = 300  # for a call to answer or show progress

    @property
    def is_omni(self) -> bool:
        return "--omni" in self.flags


@dataclass(frozen=True)
class Model:
    """One checkpoint, and where it runs."""

    family: Family
    name: str  # a hub name or a folder, as people write it
    slots: int = 1
    url: str | None = None  # someone else runs it there
    flags: tuple[str, ...] = ()  # the host's own, for `vllm serve`
    setting: str | None = None  # the group of settings that replaces it, such as "video"
    repo: str | None = None  # where it downloads from, if `name` does not say
    files: tuple[str, ...] = ()  # what to download, if the family does not say
    gib: float | None = None  # the host's own figure for its peak memory
    cards: str | None = None  # its own, as CUDA_VISIBLE_DEVICES names them

    @property
    def memory_gib(self) -> float:
        return self.gib or self.family.memory_gib

    @property
    def pool(self) -> Pool:
        """Whose memory it takes."""
        if self.url or self.cards:
            return "elsewhere"
        return "host" if self.family.runner else "gpu"

    def __str__(self) -> str:
        return f"{self.family.label} ({self.name})"
