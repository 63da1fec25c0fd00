"""Makes a picture from shots. Each is encoded by itself and kept, so an edit encodes only what it changed."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import lru_cache
from pathlib import Path

from backend.files import digest_of
from backend.media import ffmpeg
from backend.media.image.pictures import Size
from backend.media.video.layout import Entrance, ShotLayout
from backend.media.video.shot_graph import ShotGraph

# Takes all that decides a file, and its suffix. The file is there if it has been made before.
KeptAt = Callable[[object, str], Path]

# Shots are joined without decoding, so both encodings must write the same headers.
_H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-qp", 20, "-pix_fmt", "yuv420p", "-x264-params")
_SHARED = "subme=1:8x8dct=1:cabac=1:deblock=1:b-pyramid=none:direct=temporal"
_FOR_FOOTAGE = f"{_SHARED}:bframes=2"
# A camera move is so even that the frames between two others need almost no search, and almost no bits.
_FOR_STILLS = f"{_SHARED}:bframes=7:pbratio=2"
_AT_ONCE = 2  # One shot's photo is read while another shot is encoded.
_THREADS = max(1, (os.cpu_count() or 1) // _AT_ONCE)  # x264 loses a sixth to threads that have no core.


@dataclass(frozen=True)
class _Filmed:
    video: Path
    last_frame: Path  # a JPEG without captions


@dataclass(frozen=True)
class Montage:
    size: Size
    fps: int
    shots: Sequence[ShotLayout]

    @property
    def seconds(self) -> float:
        return sum(shot.frames for shot in self.shots) / self.fps

    def without_captions(self) -> "Montage":
        return replace(self, shots=[replace(shot, captions=()) for shot in self.shots])

    async def encode(
        self, kept_at: KeptAt, scratch: Path, on_progress: Callable[[float], None]
    ) -> tuple[str, ...]:
        """Returns ffmpeg's input for the picture. `on_progress` gets seconds."""
        folder = Path(tempfile.mkdtemp(dir=scratch))
        files, listing = await self.film(kept_at, scratch, on_progress), []
        for number, (shot, file) in enumerate(zip(self.shots, files, strict=True)):
            (folder / f"{number}.mp4").symlink_to(file.absolute())  # ffmpeg lists only plain names.
            listing.append(f"file {number}.mp4\nduration {shot.frames / self.fps:.6f}\n")
        (folder / "shots").write_text("".join(listing))
        # The shots are only copied. Given a decoder, ffmpeg would spend 50 ms on each one's first frame.
        return "-codec_whitelist", "none", "-f", "concat", "-i", ffmpeg.file(folder / "shots")

    async def film(
        self, kept_at: KeptAt, scratch: Path, on_progress: Callable[[float], None], *, clean_too: bool = False
    ) -> list[Path]:
        """Returns each shot's file, encoded if need be. `clean_too` adds a copy without captions."""
        done, room = [0] * len(self.shots), asyncio.Semaphore(_AT_ONCE)

        def report(index: int, frames: int) -> None:
            done[index] = frames
            if frames % self.fps == 0 or frames == self.shots[index].frames:
                on_progress(sum(done) / self.fps)

        async def filmed(index: int, before: "asyncio.Task[_Filmed] | None") -> _Filmed:
            shot = self.shots[index]
            copies = [shot, replace(shot, captions=())] if clean_too and shot.captions else [shot]
            kept = await asyncio.to_thread(lambda: [self._kept(index, copy, kept_at) for copy in copies])
            missing = [pair for pair in zip(copies, kept, strict=True) if not pair[1].video.exists()]
            if missing:
                leaving = (await before).last_frame if before and shot.transition else None
                async with room:
                    await self._encode(missing, leaving, scratch, lambda frames: report(index, frames))
            report(index, shot.frames)
            return kept[0]

        tasks: list[asyncio.Task[_Filmed]] = []
        for index in range(len(self.shots)):
            tasks.append(asyncio.create_task(filmed(index, tasks[-1] if tasks else None)))
        try:
            return [each.video for each in await asyncio.gather(*tasks)]
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def draw(self, index: int, target: Path, scratch: Path) -> None:
        """Writes a PNG of a shot's first frame, with its text in place and its first caption."""
        shot = self.shots[index]
        texts, captions = (
            tuple(replace(text, entrance=Entrance(), start=0) for text in some)
            for some in (shot.texts, shot.captions[:1])
        )
        settled = replace(shot, frames=1, texts=texts, captions=captions)
        graph = await asyncio.to_thread(
            ShotGraph, [settled], self.size, self.fps, Path(tempfile.mkdtemp(dir=scratch))
        )
        await graph.run([("-update", 1, ffmpeg.file(target))])

    def _kept(self, index: int, shot: ShotLayout, kept_at: KeptAt) -> _Filmed:
        before = self._ending(self.shots[index - 1]) if index and shot.transition else None
        video = kept_at(
            (_H264, _FOR_STILLS, _FOR_FOOTAGE, self.size, self.fps, _described(shot), before), ".mp4"
        )
        return _Filmed(video, kept_at(self._ending(shot), ".jpg"))

    def _ending(self, shot: ShotLayout) -> object:
        """Describes a shot's last frame. A move ends on the same one, however long it takes."""
        frames = shot.frames if shot.picture and shot.picture.footage else 0
        return self.size, _described(replace(shot, frames=frames, transition=None, captions=()))

    async def _encode(
        self,
        copies: Sequence[tuple[ShotLayout, _Filmed]],
        leaving: Path | None,
        scratch: Path,
        on_frame: Callable[[int], None],
    ) -> None:
        folder, shots = Path(tempfile.mkdtemp(dir=scratch)), [shot for shot, _ in copies]
        graph = await asyncio.to_thread(ShotGraph, shots, self.size, self.fps, folder, leaving)
        how = _FOR_FOOTAGE if shots[0].picture and shots[0].picture.footage else _FOR_STILLS
        videos, last_frame = [folder / f"{number}.mp4" for number in range(len(copies))], folder / "last.jpg"
        await graph.run(
            [(*_H264, how, "-threads", _THREADS, "-r", self.fps, ffmpeg.file(video)) for video in videos],
            on_frame,
            last_frame,
        )
        # The last frame first, so that no shot is ever kept without one.
        await asyncio.to_thread(_keep, last_frame, copies[0][1].last_frame)
        for video, (_, kept) in zip(videos, copies, strict=True):
            await asyncio.to_thread(_keep, video, kept.video)
        await asyncio.to_thread(shutil.rmtree, folder)


def kept_in(folder: Path) -> KeptAt:
    """Keeps shots in a folder, for a render that is no job's."""
    return lambda key, suffix: folder / (hashlib.sha256(repr(key).encode()).hexdigest() + suffix)


def _keep(file: Path, kept: Path) -> None:
    """Moves a whole file to where it is kept. What is there already stays, since others may share it."""
    with file.open("rb") as written:
        os.fsync(written.fileno())
    kept.parent.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        file.replace(kept)


def _described(value: object) -> object:
    """Returns a layout as plain lists, with each file as its digest, since each version has its own path."""
    if isinstance(value, Path):
        return _digest(value, value.stat().st_mtime_ns)
    if is_dataclass(value):
        return _described(tuple(vars(value).values()))
    if isinstance(value, tuple):
        return list(map(_described, value))
    return round(value, 4) if isinstance(value, float) else value


@lru_cache(maxsize=512)
def _digest(path: Path, _modified: int) -> str:
    return digest_of(path)
