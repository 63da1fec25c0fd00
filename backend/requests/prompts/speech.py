"""A prompt for speech, with vLLM-Omni's fields for the voice."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field

from backend.catalog import ming, piper
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.errors import Refused
from backend.requests.prompts.caller import Caller
from backend.requests.prompts.fields import Fields, load_json
from backend.requests.prompts.forms import Prompt
from backend.requests.speech.embedding import check_embedding
from backend.requests.speech.request import Options, SpeechRequest, check_size, speech_request
from backend.requests.speech.style import Style, make_style
from backend.requests.speech.voice import Voice, cloned_voice, make_sample

_LABEL = re.compile(r"speaker_(\d+)\s*:")
_CONTROLS = {key: control for control, key in ming.KEYS.items()} | {control: control for control in ming.KEYS}
# What vLLM-Omni's prompt builder puts around the words and the instructions.
_TEMPLATE = re.compile(
    r" Text input:\n(.*)<\|im_end\|>\n<\|im_start\|>assistant\n(?:(.*)<\|endoftext)?", re.S
)


class Voicing(Fields):
    """Who speaks, and how. Lists of clips and embeddings are Ming's podcast form."""

    voice: str = Field("", validation_alias=AliasChoices("voice", "speaker"))
    ref_audio: Any = None
    ref_text: str = Field("", validation_alias=AliasChoices("ref_text", "prompt_text"))
    speaker_embedding: list[float] = Field(default_factory=list)
    instructions: str | dict[str, Any] = Field(
        "", validation_alias=AliasChoices("instructions", "instruction"), description="give text or an object"
    )
    speed: float = Field(1, ge=0.25, le=4)


@dataclass(frozen=True)
class Casting:
    """All of a speech request but its words."""

    voices: tuple[Voice, ...]  # several make a podcast
    options: Options

    def saying(self, text: str, lineup: Lineup) -> SpeechRequest:
        voice, *others = self.voices
        if not others:
            return speech_request(lineup, text, voice, options=replace(self.options, plain=True))
        cast = {voice.name: voice for voice in self.voices}
        return speech_request(lineup, text, None, cast, replace(self.options, podcast=True))


@dataclass(frozen=True)
class SpokenTokens:
    """Speech whose words only Ming's tokenizer can tell."""

    token_ids: tuple[int, ...]
    casting: Casting
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> Model:
        return self.casting.voices[0].model

    @property
    def title(self) -> str:
        return f"Speech from {len(self.token_ids)} token ids"

    def saying(self, decoded: str, lineup: Lineup) -> SpeechRequest:
        """Ids from vLLM-Omni's prompt builder hold a whole chat, and the reference's words as well."""
        casting = self.casting
        if template := _TEMPLATE.search(decoded):
            sample = casting.voices[0].sample
            decoded = template[1].strip().removeprefix(sample.transcript if sample else "")
            if template[2] and not casting.options.style.chosen:
                casting = replace(casting, options=replace(casting.options, style=_style(template[2], 1)))
        return casting.saying(re.sub(r"<\|\w+\|>", " ", decoded), lineup)


def from_prompt(prompt: Prompt, name: str | None, caller: Caller) -> SpeechRequest | SpokenTokens:
    prompt.refuse_all_but("prompt_token_ids", "multi_modal_data", "additional_information")
    # vLLM-Omni's scripts wrap each value in a list.
    given = {key: _unwrapped(value) for key, value in prompt.additional_information.items()}
    if (audio := prompt.media("audio")) and given.setdefault("ref_audio", audio) != audio:
        raise Refused("There is both multi_modal_data.audio and ref_audio; keep one.")
    chosen = casting(Voicing.read(given, inside="additional_information"), name, caller, Options())
    if not prompt.prompt_token_ids:
        return chosen.saying(prompt.text, caller.lineup)
    if chosen.voices[0].model.family != ming.FAMILY:
        raise Refused(
            "prompt_token_ids cannot be sent to this model; give text, or a voice that Ming clones."
        )
    check_size(len(prompt.prompt_token_ids), caller.lineup.settings)
    return SpokenTokens(tuple(prompt.prompt_token_ids), chosen, prompt.notes)


def casting(given: Voicing, name: str | None, caller: Caller, options: Options) -> Casting:
    """`name` is a cloning model, or a stock voice. Whoever sends a clip vouches for its speaker's consent."""
    stock = piper.spelled(name or "")
    clips = caller.files(given.ref_audio, "ref_audio")
    # OpenAI's clients must always send a voice, so a clip outranks it.
    if clips or given.speaker_embedding or given.ref_text:
        voices = _clones(given, clips, caller.lineup)
    else:
        voices = [caller.voice(stock or given.voice or "default")]
    if name and bool(stock) == bool(voices[0].sample):
        cure = "name a cloning model" if stock else "give ref_audio, speaker_embedding or a saved voice"
        raise Refused(f"{name} {'cannot clone' if stock else 'has no voice of its own'}; {cure}.")
    if name and not stock:
        voices = [replace(voice, model=caller.lineup.clone(name)) for voice in voices]
    return Casting(tuple(voices), replace(options, style=_style(given.instructions, given.speed)))


def _clones(given: Voicing, clips: list[Path], lineup: Lineup) -> list[Voice]:
    embedding = check_embedding(given.speaker_embedding) if given.speaker_embedding else ()

    def clone(clip: Path | None, transcript: str, name: str) -> Voice:
        return cloned_voice(
            lineup, make_sample(lineup.settings, clip, transcript, embedding, consent=True), name
        )

    if len(clips) < 2:
        return [clone(next(iter(clips), None), given.ref_text, "The reference")]
    before, *parts = _LABEL.split(given.ref_text)
    numbers, transcripts = parts[::2], parts[1::2]
    if given.ref_text and (before.strip() or numbers != [str(n + 1) for n in range(len(clips))]):
        raise Refused(f"ref_text must have a line for each of the {len(clips)} clips, from `speaker_1:` on.")
    return [clone(clip, transcripts[n] if parts else "", f"speaker_{n + 1}") for n, clip in enumerate(clips)]


def _style(instructions: str | dict[str, Any], speed: float) -> Style:
    """Prose is a described style. JSON has Ming's Chinese keys and values, or ours."""
    if isinstance(instructions, str):
        with suppress(ValueError):
            instructions = load_json(instructions) if instructions.lstrip()[:1] == "{" else instructions
    match instructions:
        case str():
            instructions = {"description": instructions}
        case {"audio_sequence": [dict() as filled]}:  # Ming's whole template, most of it null
            instructions = {key: filled[key] for key in filled if key not in ("序号", "说话人")}
    choices = {}
    for key, value in instructions.items():
        if not (any(value.values()) if isinstance(value, dict) else value):
            continue
        if key not in _CONTROLS or not isinstance(value, str):
            raise Refused(f"instructions cannot hold {key[:40]!r}; give text under {', '.join(_CONTROLS)}.")
        english = {chinese: word for word, chinese in ming.CHOICES.get(_CONTROLS[key], {}).items()}
        choices[_CONTROLS[key]] = english.get(value, value)
    if speed != 1 and choices.setdefault("speed", f"{speed:g}") != f"{speed:g}":
        raise Refused("The speed is both a number and one of the instructions; keep one.")
    return make_style(**choices)


def _unwrapped(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value
