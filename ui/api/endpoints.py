"""Endpoints for `gradio_client`: one for each tab, and `make`. Each tells its status, then its results."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.events import api
from gradio.processing_utils import save_file_to_cache
from pydantic import Field

from backend.errors import QuartetError, Refused, refusing_if_disk_full
from backend.features import specs
from backend.features.prompts.caller import Caller
from backend.features.prompts.fields import Fields
from backend.features.prompts.speech import Voicing, casting
from backend.features.speech.request import Options as SpeechOptions
from backend.features.speech.request import speech_request
from backend.features.transcription.options import OnVideo, Options
from backend.features.transcription.question import question
from backend.features.transcription.request import transcription
from backend.features.visual.options import VisualOptions
from backend.features.visual.request import normalize
from backend.jobs.job import Job, Result
from backend.studio import Studio
from ui.api import calls
from ui.wording import status_line

Settings = dict[str, Any] | None
Upload = gr.FileData | None

_POLL_SECONDS = 0.2


class _Speaking(Voicing):
    text: str
    cast: dict[str, str] = Field(default_factory=dict)
    model: str = ""
    format: str = "wav"
    check: bool = True


class _Transcribing(Fields):
    language: str = ""
    model: str = ""
    names: str = ""
    translate: bool = False
    track: int | None = None
    style: str = ""
    on_video: OnVideo = ""
    question: str = ""
    speakers: str | int = ""


def video(caller: Caller, prompt: str, image: Upload = None, settings: Settings = None) -> Any:
    """Makes a video from a prompt, and from a picture if one is given."""
    return _visual(caller, _merged(settings, output="video", prompt=prompt), _paths(image))


def image(caller: Caller, prompt: str, settings: Settings = None) -> Any:
    """Makes an image from a prompt."""
    return _visual(caller, _merged(settings, output="image", prompt=prompt), [])


def speak(
    caller: Caller, text: str, voice: str = "", reference: Upload = None, settings: Settings = None
) -> Any:
    """Speaks a text in a stock or saved voice, or clones a reference whose speaker has consented."""
    clip = next(iter(_paths(reference)), None)
    given = _Speaking.read(_merged(settings, text=text, voice=voice, ref_audio=clip))
    options = SpeechOptions(check=given.check, format=given.format)
    chosen = casting(given, caller.model("audio", given.model), caller, options)
    if not given.cast:
        return chosen.saying(given.text, caller.registry)
    cast = {speaker: caller.voice(name) for speaker, name in given.cast.items()}
    return speech_request(caller.registry, given.text, chosen.voices[0], cast, chosen.options, caller.lexicon)


def transcribe(caller: Caller, file: gr.FileData, language: str = "", settings: Settings = None) -> Any:
    """Writes a recording's transcript and captions, or answers a question about it."""
    given = _Transcribing.read(_merged(settings, language=language))
    options = Options(**given.model_dump(exclude={"question", "speakers"}), speakers=str(given.speakers))
    options = replace(options, model=caller.model("text", given.model))
    if given.question:
        return question(_paths(file), given.question, options, caller.registry)
    return transcription(_paths(file), options, caller.registry)


def make(caller: Caller, job: dict[str, Any]) -> Any:
    """Makes anything that the page makes, from an object such as {"job": "clip", ...}. See /openapi.json."""
    if not isinstance(job, dict):
        raise Refused('job is not a dictionary; give one such as {"job": "speak", "text": "Hello."}.')
    return specs.read(_with_paths(job)).request(caller)


def build(studio: Studio) -> None:
    for make_request in (video, image, speak, transcribe, make):
        api(_endpoint(studio, make_request), api_name=make_request.__name__)


def _endpoint(studio: Studio, make_request: Callable[..., Any]) -> Callable[..., AsyncIterator[Any]]:
    # A generator, because only those does Gradio stop when their caller goes away.
    async def endpoint(call: gr.Request, *arguments: Any) -> AsyncIterator[dict[str, Any]]:
        try:
            with refusing_if_disk_full(), calls.caller_of(studio, call) as caller:
                request = await asyncio.to_thread(make_request, caller, *arguments)
                async with calls.attached(studio, request, call) as job:
                    while not (job := await calls.refreshed(studio, job)).state.is_final:
                        yield {"status": status_line(job), "files": [], "text": "", "notes": []}
                        await asyncio.sleep(_POLL_SECONDS)
                    calls.check_done(job)
                    reply = await asyncio.to_thread(_reply, studio, job)
        except QuartetError as error:
            raise gr.Error(str(error), print_exception=False) from error
        yield reply

    # Gradio reads the parameters from here: those of `make_request`, with the call in its caller's place.
    first, *rest = inspect.signature(make_request).parameters.values()
    parameters = [first.replace(name="call", annotation=gr.Request), *rest]
    vars(endpoint)["__signature__"] = inspect.Signature(parameters, return_annotation=dict[str, Any])
    endpoint.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    endpoint.__doc__ = make_request.__doc__
    return endpoint


def _reply(studio: Studio, job: Job) -> dict[str, Any]:
    """The client fetches only from Gradio's cache, where the guard makes these copies the caller's."""
    result, cache = job.result or Result(), str(studio.settings.uploads_dir)
    copies = (save_file_to_cache(studio.file(job.id, name, job.owner), cache) for name in result.files)
    files = [gr.FileData(path=copy).model_dump() for copy in copies]
    return {"status": status_line(job), "files": files, "text": result.text, "notes": list(result.notes)}


def _visual(caller: Caller, values: dict[str, Any], pictures: list[Path]) -> Any:
    name = caller.model(values["output"], str(values.pop("model", None) or ""))
    return normalize(VisualOptions.read(values), caller.registry, pictures, model_name=name)


def _merged(settings: Any, **arguments: Any) -> dict[str, Any]:
    if not isinstance(settings, dict | None):
        raise Refused('settings is not a dictionary; give one such as {"seed": 1}.')
    given = {name: value for name, value in arguments.items() if value not in (None, "")}
    if twice := given.keys() & (settings or {}).keys():
        raise Refused(f"{min(twice)} cannot be among the settings too; leave it out of them.")
    return (settings or {}) | given


def _with_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return (
            _paths(value)[0] if "path" in value else {name: _with_paths(each) for name, each in value.items()}
        )
    return list(map(_with_paths, value)) if isinstance(value, list) else value


def _paths(upload: Any) -> list[Path]:
    """The guard has checked that any "path" in a call is the caller's own upload."""
    match upload:
        case None:
            return []
        case {"path": str(path)}:
            return [Path(path)]
    raise Refused("That is not an upload; pass the file through gradio_client.handle_file.")
