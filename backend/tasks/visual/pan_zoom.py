"""Films a slow move over a photo. It takes no turn, as it calls no model."""

import asyncio

from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media import pan_zoom, pictures, provenance, video
from backend.requests.visual.pan_zoom import PanZoom

LABEL = "Pan and zoom over a picture"


async def pan_and_zoom(request: PanZoom, work: Work) -> Result:
    picture = await asyncio.to_thread(pictures.load, request.picture)
    frames = pan_zoom.frames(picture, request.size, request.ask.fit, request.move, request.num_frames)

    def on_frame(done: int) -> None:
        work.report(f"Frame {done} of {request.num_frames}", done / request.num_frames)

    clip, name = work.scratch / "clip.mp4", f"{request.picture.stem[:60]}-pan-zoom.mp4"
    await video.encode(frames, request.size, request.fps, clip, on_frame)
    source = provenance.read(request.picture)
    # The tag follows the pixels: a move over a real photo is not AI-generated.
    label = f"{LABEL}, {source.label}" if source and source.label == provenance.AI_GENERATED else LABEL
    await provenance.write_mp4(clip, provenance.Tags(label, request.recipe().dump()), work.folder / name)
    return Result(files=(name,), notes=(f"{LABEL}: no model made this video.",))
