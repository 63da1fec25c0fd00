"""Which model serves each job, given this machine and its settings."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from backend.catalog import diffusers, lingbot, ming, piper, pocket, voxtral, whisper
from backend.catalog.model import Family, Model
from backend.errors import Refused
from backend.settings import ModelSettings, Settings

_CHAT = Family(label="The chat model", memory_gib=0, slots=2)


@dataclass(frozen=True)
class Lineup:
    """A `name` is the caller's own choice of checkpoint, and outranks the settings."""

    settings: Settings
    has_vllm: bool  # this machine can start vLLM servers
    card_gib: float | None = None  # what its GPU can give one model

    @property
    def generates_video(self) -> bool:
        return self._on_vllm("video")

    def video(self, name: str | None = None) -> Model:
        if not self.generates_video:
            raise Refused(
                "Generated video needs an NVIDIA GPU; set QUARTET_VIDEO_URL to a vLLM-Omni server that has "
                "LingBot-Video, or pan and zoom over a photo instead."
            )
        return self.lingbot(name)

    def lingbot(self, name: str | None = None) -> Model:
        """LingBot whatever the hardware, for a dry run."""
        return self._model("video", lingbot.FAMILY, lingbot.DEFAULT, name)

    def image(self, name: str | None = None) -> Model:
        """LingBot where vLLM can serve it, else diffusers. A name picks its own family."""
        name = name or self.settings.image.model
        if lingbot.is_named(name) if name else self.generates_video:
            return self.video(name)
        return self._model("image", diffusers.FAMILY, diffusers.DEFAULT, name)

    def chat(self) -> Model | None:
        """A model that can expand a prompt: any OpenAI-compatible URL, else Voxtral."""
        if self.settings.chat.url:
            return self._model("chat", _CHAT, "")
        return self.voxtral() if self._on_vllm("voxtral") else None

    def clone(self, name: str | None = None) -> Model:
        if self._on_vllm("clone"):
            return self._model("clone", ming.FAMILY, ming.DEFAULT, name)
        return self._model("clone", pocket.FAMILY, pocket.DEFAULT, name)

    def stock_voice(self, name: str | None = None) -> Model:
        return piper.voice(name or piper.DEFAULT)

    def transcriber(self, name: str | None = None) -> Model:
        """Voxtral where vLLM can serve it, else Whisper. A name is a Whisper unless it says Voxtral."""
        if name is None:
            return self.voxtral() if self._on_vllm("voxtral") else self.whisper()
        if "voxtral" in name.lower() or name == self.settings.voxtral.model:
            return self.voxtral(name)
        return self.whisper(name)

    def voxtral(self, name: str | None = None) -> Model:
        if not self._on_vllm("voxtral"):
            raise Refused(
                "Voxtral needs an NVIDIA GPU; use Whisper, or set QUARTET_VOXTRAL_URL to a vLLM server."
            )
        model = self._model("voxtral", voxtral.FAMILY, voxtral.DEFAULT, name)
        if self.settings.takes_embeddings:
            return replace(model, flags=("--enable-prompt-embeds", *model.flags))
        return model

    def whisper(self, name: str | None = None) -> Model:
        if self._on_vllm("whisper"):
            return self._model("whisper", whisper.ON_VLLM, whisper.GPU_DEFAULT, name)
        return self._model("whisper", whisper.ON_CPU, whisper.CPU_DEFAULT, name)

    def listener(self) -> Model:
        """The small CPU Whisper that detects languages, times words and checks speech."""
        listener = self._model("listener", whisper.ON_CPU, whisper.LISTENER_DEFAULT)
        main = self.whisper()
        # The same checkpoint in both parts is one process.
        return main if (main.family, main.name) == (listener.family, listener.name) else listener

    def by_job(self) -> dict[str, Model | None]:
        """Every job's default model; None where this machine has none."""
        return {
            "Video": self.video() if self.generates_video else None,
            "Image": self.image(),
            "Cloned voice": self.clone(),
            "Stock voice": self.stock_voice(),
            "Transcription": self.transcriber(),
            "Other languages": self.whisper(),
            "Word times, checks": self.listener(),
        }

    def today(self, stored: Model) -> Model:
        """A stored job's model as it is served now: its address, flags and estimates may have changed."""
        makers: dict[str | None, Callable[[str], Model | None]] = {
            "video": self.video,
            "image": self.image,
            "clone": self.clone,
            "voxtral": self.voxtral,
            "whisper": self.whisper,
            "listener": lambda _: self.listener(),
            "chat": lambda _: self.chat(),
            None: self.stock_voice,
        }
        with suppress(Refused):
            now = makers[stored.setting](stored.name)
            if now and now.family.label == stored.family.label:
                return now
        return stored

    def _on_vllm(self, setting: str) -> bool:
        chosen: ModelSettings = getattr(self.settings, setting)
        return self.has_vllm or chosen.url is not None

    def _model(self, setting: str, family: Family, default: str, name: str | None = None) -> Model:
        chosen: ModelSettings = getattr(self.settings, setting)
        return Model(
            family,
            name=name or chosen.model or default,
            slots=chosen.slots or family.slots,
            url=chosen.address,
            flags=tuple(shlex.split(chosen.flags)),
            setting=setting,
            gib=chosen.gib,
            cards=None if family.runner else chosen.gpu,
        )
