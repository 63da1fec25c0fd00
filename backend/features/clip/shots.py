"""Films each shot as a silent clip of its own. Each is kept, so an edit films only what it changed."""

import asyncio
import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from backend.features.clip.request import NarratedClip, Shot
from backend.features.visual.generation import Generation
from backend.features.visual.progress import Place
from backend.features.visual.task import denoise, first_frame
from backend.jobs.work import Work
from backend.media import pan_zoom, pictures, video
from backend.media.pictures import Size
from backend.models.roles.visual import FPS


async def film(request: NarratedClip, frames: Sequence[int], work: Work) -> list[Path]:
    sources = await _sources(request.shots, frames, work)
    filmed = []
    for index, (shot, source, count) in enumerate(zip(request.shots, sources, frames, strict=True)):

        def on_frame(done: int, index: int = index) -> None:
            fraction = (sum(frames[:index]) + done) / sum(frames)
            work.report(f"Filming shot {index + 1} of {len(frames)}", fraction)

        on_frame(0)
        target = work.scratch / f"shot-{index}.mp4"
        key = (await asyncio.to_thread(_digest, source), request.size, shot.panel.fit, shot.move, count)
        made = await work.keep(
            None, key, partial(_encode, shot, source, request.size, count, target, on_frame, work)
        )
        await asyncio.to_thread(target.write_bytes, made)
        filmed.append(target)
    return filmed


async def _sources(shots: Sequence[Shot], frames: Sequence[int], work: Work) -> list[Path]:
    """What each shot is made from: its photo, or what a model paints. All queue at once."""
    wanted = {
        index: _no_longer_than(shot.generation, frames[index] / FPS)
        for index, shot in enumerate(shots)
        if shot.generation
    }

    async def generated(index: int, place: Place) -> None:
        request = wanted[index]
        picture = await asyncio.to_thread(first_frame, request)
        made = await denoise(request, request.seeds[0], picture, place, work)
        await asyncio.to_thread((work.scratch / f"generated-{index}").write_bytes, made)

    places = (Place(before, len(wanted), "Generated shot") for before in range(len(wanted)))
    await asyncio.gather(*(work.spawn(generated(*each)) for each in zip(wanted, places, strict=True)))
    return [
        shot.panel.photo if shot.panel.photo and not shot.generation else work.scratch / f"generated-{index}"
        for index, shot in enumerate(shots)
    ]


def _no_longer_than(request: Generation, seconds: float) -> Generation:
    """In whole seconds, so that a small change of wording keeps the clip that was already generated."""
    enough = request.can.round_up_frames(math.ceil(seconds) * request.fps)
    return replace(request, num_frames=min(request.num_frames, enough))


async def _encode(
    shot: Shot,
    source: Path,
    size: Size,
    count: int,
    target: Path,
    on_frame: Callable[[int], None],
    work: Work,
) -> bytes:
    async with work.cpu_turn("video"):
        if shot.move:
            picture = await asyncio.to_thread(pictures.load, source)
            frames = pan_zoom.frames(picture, size, shot.panel.fit, shot.move, count)
            await video.encode(frames, size, FPS, target, on_frame)
        else:
            await video.conform(source, size, FPS, count, target)
    return await asyncio.to_thread(target.read_bytes)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
