"""Generates an image or a video, one turn for each variation."""

import asyncio
import re
from functools import partial

from backend.engine.clients.painter import Painter
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media import pictures, provenance, video
from backend.requests.visual.generation import Generation
from backend.tasks.visual.pace import Pace
from backend.tasks.visual.timings import Timings


async def generate(request: Generation, work: Work) -> Result:
    picture = await asyncio.to_thread(_first_frame, request)

    async def variation(seed: int) -> str:
        key = (request.recipe(seed).model_dump(exclude={"ask"}), picture)
        made = await work.keep(request.model, key, partial(_paint, request, seed, picture, work))
        return await _save(request, seed, made, work)

    result = Result(notes=request.notes)
    async for name in work.each(request.seeds, variation, request.model):
        result = Result(files=(*result.files, name), notes=request.notes)
        work.publish(result)
    return result


def _first_frame(request: Generation) -> bytes | None:
    if request.extends:
        frame = video.last_frame(request.extends)
    elif request.picture:
        frame = pictures.load(request.picture)
    else:
        return None
    return pictures.encode(pictures.fit(frame, request.size, request.ask.fit))


async def _paint(request: Generation, seed: int, picture: bytes | None, work: Work) -> bytes:
    timings = Timings(work.settings.data_dir)
    place = (request.seeds.index(seed), len(request.seeds))
    async with work.turn(request.model, Painter) as painter:
        pace = Pace(work.report, request.steps, place, timings.estimate(request))
        guessing = work.spawn(pace.guess_until_steps_come())
        try:
            if request.mode == "t2i":
                made = await painter.image(request, seed, pace.step)
            else:
                made = await painter.video(request, seed, picture, pace.step)
        finally:
            guessing.cancel()
    await asyncio.to_thread(timings.record, request, pace.elapsed)
    return made


async def _save(request: Generation, seed: int, made: bytes, work: Work) -> str:
    name = f"{_stem(request)}-{seed}.{'png' if request.mode == 't2i' else 'mp4'}"
    settings = request.recipe(seed).dump()
    if request.mode == "t2i":
        await asyncio.to_thread(provenance.write_png, made, settings, work.folder / name)
        return name
    clip = work.scratch / name
    await asyncio.to_thread(clip.write_bytes, made)
    if request.extends:
        continuation, clip = clip, clip.with_stem(f"joined-{seed}")
        await video.join(request.extends, continuation, request.size, request.fps, clip)
    await provenance.write_mp4(clip, provenance.Tags(provenance.AI_GENERATED, settings), work.folder / name)
    return name


def _stem(request: Generation) -> str:
    """The title's first words, for a file name that a person will recognise."""
    return "-".join(re.findall(r"\w+", request.title.lower())[:6])[:40].rstrip("-") or request.ask.output
