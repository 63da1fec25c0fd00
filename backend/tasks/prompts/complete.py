"""Voxtral's answer to one prompt."""

from asyncio import to_thread

from backend.catalog import voxtral
from backend.engine.clients.completer import Completer, Reply
from backend.errors import Refused
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio import SPEECH_RATE, decode, wav_bytes
from backend.requests.prompts.completion import Completion, check_seconds, question_in
from backend.requests.prompts.salt import cache_salt
from backend.requests.transcription.recording import check_length
from backend.settings import Settings
from backend.tasks.prompts.tokens import detokenize, noted
from backend.tasks.transcription.transcribe import transcribe

ANSWER = "answer.txt"


async def complete(request: Completion, work: Work) -> Result:
    words = request.text
    # The one route that takes audio takes no token ids.
    if request.recordings and request.token_ids:
        words = await detokenize(request.token_ids, request.model, work)
    if request.recordings and (asked := await to_thread(request.as_transcription, words, work.lineup)):
        return noted(await transcribe(asked, work), request.notes)
    text, is_whole = await _ask(request, words, work)
    (work.folder / ANSWER).write_text(text, encoding="utf-8")
    cut = () if is_whole else ("The answer reached max_tokens, and is cut short.",)
    return Result((ANSWER,), text, (*request.notes, *cut))


async def _ask(request: Completion, words: str, work: Work) -> Reply:
    salt = cache_salt(work.job.owner, request.salt)
    fields = {"max_tokens": voxtral.ANSWER_TOKENS, **request.fields, "cache_salt": salt}
    clips = await to_thread(_clips, request, work.settings)
    embeds = await to_thread(request.embeds.read_bytes) if request.embeds else None
    async with work.turn(request.model, Completer) as completer:
        work.report("Answering")
        if clips:
            return await completer.answer(clips, question_in(words), fields)
        return await completer.complete(embeds or request.token_ids or words, fields)


def _clips(request: Completion, settings: Settings) -> list[bytes]:
    """No longer than vLLM decodes. A file's own word for its length is not trusted."""
    step = voxtral.CLIP_SECONDS * SPEECH_RATE
    clips, seconds = [], 0.0
    for recording in request.recordings:
        samples = decode(recording.path, seconds=voxtral.CLIPS * voxtral.CLIP_SECONDS + 1)
        if not len(samples):  # vLLM would drop it without a word
            raise Refused(f"{recording.path.name} holds no sound; leave it out.")
        seconds += len(samples) / SPEECH_RATE
        check_length("The audio", seconds, settings)
        check_seconds(seconds)
        clips += [wav_bytes(samples[at : at + step]) for at in range(0, len(samples), step)]
    return clips
