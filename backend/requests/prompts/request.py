"""The one entry to these rules: picks a prompt's job and model, and names both in any refusal."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from backend.catalog import piper, voxtral
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.errors import NotFound, Refused
from backend.requests.prompts import completion, forms, speech, transcript, visual
from backend.requests.prompts.caller import Caller, Modality

MODALITIES: tuple[Modality, ...] = get_args(Modality)


def normalize(value: Any, place: str, caller: Caller, defaults: Mapping[str, Any]) -> Any:
    """`place` is such as "Line 3". `defaults` are fields for a prompt that lacks them, as a string does."""
    try:
        fields = {**defaults, **{key: each for key, each in forms.spread(value).items() if each is not None}}
        modality = _modality(fields)
        name = _name(fields, modality, caller)
        model = _model(fields, modality, name, caller)
        place = f"{place}, for {model}"
        return _request(forms.parse(fields), modality, model, name, caller)
    except (Refused, NotFound) as error:
        raise Refused(f"{place}: {error}") from error


def _request(prompt: forms.Prompt, modality: Modality, model: Model, name: str | None, caller: Caller) -> Any:
    if modality == "video" or modality == "image":
        return visual.from_prompt(prompt, modality, name, caller)
    if modality == "audio":
        return speech.from_prompt(prompt, name, caller)
    if model.family == voxtral.FAMILY and (prompt.forms or prompt.decoder_prompt):
        return completion.from_prompt(prompt, name, caller)
    return transcript.from_prompt(prompt, model, name, caller)


def _modality(fields: dict[str, Any]) -> Modality:
    """Video, as upstream. But scripts for Whisper and Voxtral name none, and LingBot takes no audio."""
    given = fields.get("modalities")
    if given is None:
        is_recognizer = any(word in str(fields.get("model")).lower() for word in ("whisper", "voxtral"))
        return "text" if is_recognizer or _has(fields, "multi_modal_data", "audio") else "video"
    for modality in MODALITIES:
        if given in (modality, [modality]):
            return modality
    raise Refused(f"modalities cannot be {reprlib.repr(given)}; give exactly one of {', '.join(MODALITIES)}.")


def _name(fields: dict[str, Any], modality: Modality, caller: Caller) -> str | None:
    name = fields.get("model", "")
    if not isinstance(name, str):
        raise Refused(f"model cannot be {reprlib.repr(name)}; give its name.")
    return caller.model(modality, name) if name else None


def _model(fields: dict[str, Any], modality: Modality, name: str | None, caller: Caller) -> Model:
    """Whatever the hardware, so that a fault in a prompt is told before the lack of a GPU."""
    lineup = caller.lineup
    match modality:
        case "video":
            return lineup.lingbot(name)
        case "image":
            return lineup.image(name)
        case "audio":
            return _speaker(fields, name, caller)
    return _recognizer(fields, name, lineup)


def _speaker(fields: dict[str, Any], name: str | None, caller: Caller) -> Model:
    if stock := piper.spelled(name or ""):
        return caller.lineup.stock_voice(stock)
    clones = _has(fields, "additional_information", "ref_audio", "speaker_embedding")
    if name or clones or _has(fields, "multi_modal_data", "audio"):
        return caller.lineup.clone(name)
    match fields:
        case {"additional_information": {"voice": str(voice) | [str(voice)]}}:
            return caller.voice(voice).model
        case {"additional_information": {"speaker": str(voice) | [str(voice)]}}:
            return caller.voice(voice).model
    return caller.lineup.stock_voice()


def _recognizer(fields: dict[str, Any], name: str | None, lineup: Lineup) -> Model:
    """Words beside the audio are a question for Voxtral, unless they are written for Whisper's decoder."""
    if name:
        return lineup.transcriber(name)
    is_for_whisper = "decoder_prompt" in fields or transcript.SPECIAL_TOKEN.search(str(fields.get("prompt")))
    if is_for_whisper or str(fields.get("model")).startswith("whisper"):
        return lineup.whisper()
    if any(fields.get(form) for form in forms.RANKED):
        return replace(lineup, has_vllm=True).voxtral()
    return lineup.transcriber()


def _has(fields: dict[str, Any], group: str, *keys: str) -> bool:
    return isinstance(inner := fields.get(group), dict) and any(inner.get(key) for key in keys)
