"""Token ids for a route that takes only text: their model reads them, and the ordinary task does the rest."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import replace

from backend.catalog.model import Model
from backend.engine.clients.completer import Completer
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.requests.prompts.speech import SpokenTokens
from backend.requests.prompts.transcript import HintedTranscription
from backend.tasks.speech.speak import speak
from backend.tasks.transcription.transcribe import transcribe


async def speak_tokens(request: SpokenTokens, work: Work) -> Result:
    words = await detokenize(request.token_ids, request.model, work)
    return noted(await speak(await to_thread(request.saying, words, work.lineup), work), request.notes)


async def transcribe_hinted(request: HintedTranscription, work: Work) -> Result:
    words = await detokenize(request.token_ids, request.model, work)
    return noted(await transcribe(await to_thread(request.saying, words, work.lineup), work), request.notes)


async def detokenize(token_ids: Sequence[int], model: Model, work: Work) -> str:
    async def make() -> bytes:
        async with work.turn(model, Completer) as completer:
            return (await completer.detokenize(token_ids)).encode()

    return (await work.keep(model, ("words of", token_ids), make)).decode()


def noted(result: Result, notes: Sequence[str]) -> Result:
    return replace(result, notes=(*notes, *result.notes))
