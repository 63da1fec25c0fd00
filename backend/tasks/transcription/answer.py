"""Voxtral's answer to a question about a recording. What its context cannot hold is asked in parts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import TypeAdapter

from backend.catalog import voxtral
from backend.engine.clients.completer import Completer, Reply
from backend.errors import ModelError
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.audio import SPEECH_RATE, Samples, wav_bytes
from backend.media.pauses import Piece, pieces
from backend.media.transcript import clock
from backend.requests.prompts.salt import cache_salt
from backend.requests.transcription.question import Question
from backend.tasks.transcription.names import file_stem
from backend.tasks.transcription.reading import Reading

_REPLY = TypeAdapter(Reply)
_SAMPLING = {"temperature": 0.2, "top_p": 0.95}  # Mistral's advice for questions


@dataclass(frozen=True)
class Part:
    """As much speech as one message holds."""

    start: float
    end: float
    clips: list[bytes]


async def answer(request: Question, work: Work) -> Result:
    reading, name = Reading(request.recording, work.settings), request.recording.path.name
    async with work.turn(request.model, Completer) as completer:
        seconds = voxtral.seconds_beside(request.text, await completer.context_length())
    if not seconds:
        raise ModelError(f"{request.model} has too short a context for questions; raise its --max-model-len.")
    answers: dict[str, str] = {}
    notes = []
    work.report(*reading.progress(0))
    with reading.cut_by(partial(in_parts, seconds=seconds)) as parts:
        async for part in parts:
            span = f"{clock(part.start)} to {clock(part.end)}"
            answers[span], is_whole = await _ask(request, part, work)
            if not is_whole:
                notes.append(f"The answer about {span} reached its limit and is cut short; ask for less.")
            work.report(*reading.progress(part.end))
            work.publish(Result(text=_text(answers)))
    if not answers:
        return Result(notes=(f"No speech found in {name}.",))
    if len(answers) > 1:
        notes.append(f"Voxtral hears {clock(seconds)} at a time, so each part has its own answer.")
    file = work.folder / f"{file_stem(request.recording.path.stem)}.answer.txt"
    file.write_text(f"{_text(answers)}\n", encoding="utf-8")
    return Result((file.name,), _text(answers), tuple(notes))


def in_parts(blocks: Iterable[Samples], seconds: int) -> Iterator[Part]:
    """Parts of at most `seconds` of speech, which end at pauses."""
    held: list[Piece] = []
    for piece in pieces(blocks, longest=voxtral.CHUNK_SECONDS):
        if sum(len(each.samples) for each in (*held, piece)) > seconds * SPEECH_RATE:
            yield _part(held)
            held = []
        held.append(piece)
    if held:
        yield _part(held)


def _part(held: list[Piece]) -> Part:
    # Clips are whole chunks, so only the last is padded. The model hears them as one.
    samples, step = np.concatenate([piece.samples for piece in held]), voxtral.CLIP_SECONDS * SPEECH_RATE
    clips = [wav_bytes(samples[at : at + step]) for at in range(0, len(samples), step)]
    return Part(held[0].start, held[-1].end, clips)


async def _ask(request: Question, part: Part, work: Work) -> Reply:
    fields = {**_SAMPLING, "max_tokens": voxtral.ANSWER_TOKENS, "cache_salt": cache_salt(work.job.owner)}

    async def make() -> bytes:
        async with work.turn(request.model, Completer) as completer:
            text, is_whole = await completer.answer(part.clips, request.text, fields)
        return _REPLY.dump_json((text.strip(), is_whole))

    return _REPLY.validate_json(await work.keep(request.model, (request.text, part.start, part.end), make))


def _text(answers: dict[str, str]) -> str:
    if len(answers) == 1:
        return "".join(answers.values())
    return "\n\n".join(f"{span}\n{text}" for span, text in answers.items())
