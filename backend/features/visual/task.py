"""Generates an image or a video, one turn for each variation."""

import asyncio
from functools import partial

from backend.features.file_names import title_stem
from backend.features.visual.generation import Generation
from backend.features.visual.progress import Place, Progress, Timings
from backend.jobs.job import File, Result
from backend.jobs.work import Work
from backend.media import pictures, provenance, video
from backend.models.roles.visual_client import VisualClient


async def generate(request: Generation, work: Work) -> Result:
    picture = await asyncio.to_thread(first_frame, request)

    async def variation(seed: int) -> str:
        place = Place(request.seeds.index(seed), len(request.seeds))
        return await _save(request, seed, await denoise(request, seed, picture, place, work), work)

    result = Result(notes=request.notes)
    async for name in work.each(request.seeds, variation, request.model):
        result = Result((*result.outputs, File(name)), notes=request.notes)
        work.publish(result)
    return result


def first_frame(request: Generation) -> bytes | None:
    if request.extends:
        frame = video.last_frame(request.extends)
    elif request.picture:
        frame = pictures.load(request.picture)
    else:
        return None
    return pictures.encode(pictures.fit(frame, request.size, request.options.fit))


async def denoise(request: Generation, seed: int, picture: bytes | None, place: Place, work: Work) -> bytes:
    """A PNG or an MP4, just as the model made it."""
    key = (request.parameters(seed).model_dump(exclude={"options"}), picture)
    return await work.keep(request.model, key, partial(_ask_model, request, seed, picture, place, work))


async def _ask_model(
    request: Generation, seed: int, picture: bytes | None, place: Place, work: Work
) -> bytes:
    timings = Timings(work.settings.data_dir)
    async with work.turn(request.model, VisualClient) as client:
        progress = Progress(work.report, request.steps, place, timings.estimate(request))
        guessing = work.spawn(progress.guess_until_steps_come())
        try:
            if request.mode == "t2i":
                made = await client.image(request.call(seed), progress.step)
            else:
                made = await client.video(request.call(seed), picture, progress.step)
        finally:
            guessing.cancel()
    await asyncio.to_thread(timings.record, request, progress.elapsed)
    return made


async def _save(request: Generation, seed: int, made: bytes, work: Work) -> str:
    suffix = "png" if request.mode == "t2i" else "mp4"
    name = f"{title_stem(request.title, request.options.output)}-{seed}.{suffix}"
    settings = request.parameters(seed).dump()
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
