"""An audiobook's level, room tone and encoding, and its chapters and tags in an M4B or in MP3 files."""

import asyncio
import math
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import soundfile

from backend.file_names import file_stem
from backend.media import ffmpeg
from backend.media.audio.loudness import CEILING_DBTP
from backend.media.audio.mix import FORMATS, SPEECH_AAC
from backend.media.audio.samples import Samples, wav_bytes
from backend.media.metadata import Metadata
from backend.media.provenance import AI_GENERATED
from backend.media.timeline.cover import from_picture
from backend.media.timeline.document import AudioClip, AudioTrack, Timeline

# ACX asks for 44.1 kHz, a constant 192 kbit/s, -23 to -18 dB RMS, peaks under -3 dB, room tone under -60 dB
# at each end, and files of at most two hours.
RATE, HEAD, TAIL = 44_100, 0.75, 2.0
LONGEST_FILE = 120 * 60
_RMS_DB, _MOST_GAIN_DB = -20.5, 4  # a short chapter is mostly silence
_CEILING = 0.62  # An encoder overshoots it a little.
_RESAMPLED = f"aresample={RATE}"
_ROOM_DB, _ROOM_SECONDS = -68, 20
_STORED_DB = -20  # the room tone's level in its own file
_CODECS = FORMATS | {
    "mp3": ("-c:a", "libmp3lame", "-b:a", "192k"),
    "aac": (*SPEECH_AAC, "-f", "adts"),
}


@dataclass(frozen=True)
class Tags:
    title: str = ""
    author: str = ""
    cover: Path | None = None

    @property
    def fields(self) -> dict[str, str]:
        named = {"title": self.title, "album": self.title, "artist": self.author, "album_artist": self.author}
        return {name: value for name, value in named.items() if value} | {"comment": AI_GENERATED}


@dataclass(frozen=True)
class Chapter:
    title: str
    file: Path
    seconds: float


def mastered(timeline: Timeline, scratch: Path) -> tuple[Timeline, list[str]]:
    """Lays room tone under the takes, and returns the filters that bring them to ACX's level. This blocks."""
    energy, rate = 1e-9, RATE
    for clip in timeline.clips:
        samples, rate = soundfile.read(clip.source, dtype="float32")
        energy += float(np.square(samples).sum()) / rate
    gain = min(_RMS_DB - 10 * math.log10(energy / timeline.seconds), _MOST_GAIN_DB)
    filters = [f"volume={gain:.2f}dB", _RESAMPLED]
    # Each take's peaks are limited already, so most chapters can do without the slow limiter.
    if len(timeline.audio) > 1 or 10 ** ((CEILING_DBTP + gain) / 20) > _CEILING:
        filters.append(f"alimiter=limit={_CEILING}:level=false:latency=true")

    (tone := scratch / "room-tone.wav").write_bytes(wav_bytes(_room_tone(rate), rate))
    clips = [
        AudioClip(
            tone, 0, min(_ROOM_SECONDS, timeline.seconds - at), at=at, gain=_ROOM_DB - _STORED_DB - gain
        )
        for at in range(0, math.ceil(timeline.seconds), _ROOM_SECONDS)
    ]
    return replace(timeline, audio=[*timeline.audio, AudioTrack(clips)]), filters


@cache
def _room_tone(rate: int) -> Samples:
    """Makes pink noise without rumble. It comes from a spectrum, so it loops unheard."""
    hertz = np.fft.rfftfreq(_ROOM_SECONDS * rate, 1 / rate)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(hertz)))
    noise = np.fft.irfft(phases * (hertz >= 80) / np.sqrt(hertz + 80))
    return np.asarray(noise / noise.std() * 10 ** (_STORED_DB / 20), np.float32)


def encoding(codec: str, filters: Sequence[str], *, samples: int | None = None) -> tuple[str, ...]:
    """Returns ffmpeg's options for a book's sound, which is cut or padded to any `samples`."""
    exact = [f"apad,atrim=end_sample={samples}"] if samples else []
    return *_CODECS[codec], "-filter:a", ",".join([*(filters or [_RESAMPLED]), *exact])


async def write_m4b(
    chapters: Sequence[Chapter], tags: Tags, target: Path, scratch: Path, *, has_credits: bool
) -> None:
    """The credits get no marks of their own, so that a player numbers the chapters as the book does."""

    def join() -> None:
        with (scratch / "book.aac").open("wb") as book:
            for chapter in chapters:
                with chapter.file.open("rb") as file:
                    shutil.copyfileobj(file, book)

    await asyncio.to_thread(join)
    edges = list(accumulate((each.seconds for each in chapters), initial=0.0))
    times = pairwise([edges[0], *edges[2:-2], edges[-1]] if has_credits else edges)
    marked = chapters[1:-1] if has_credits else chapters
    metadata = Metadata(
        tags.fields | {"genre": "Audiobook", "media_type": "2"},
        chapters=[(start, end, chapter.title) for chapter, (start, end) in zip(marked, times, strict=True)],
    )
    cover = await asyncio.to_thread(_cover, tags, scratch)
    output = "-movflags", "+faststart", "-f", "ipod", ffmpeg.file(target)
    await _tagged(scratch / "book.aac", "aac", metadata, cover, *output)


async def write_mp3s(
    chapters: Sequence[Chapter], tags: Tags, target: Path, scratch: Path, *, has_credits: bool
) -> None:
    """The opening credits' file is number 0, so that the first chapter's is still number 1."""
    cover, tagged = await asyncio.to_thread(_cover, tags, scratch), scratch / "tagged.mp3"
    with zipfile.ZipFile(target, "w") as archive:
        for number, chapter in enumerate(chapters, 1):
            fields = tags.fields | {
                "title": chapter.title,
                "track": f"{number}/{len(chapters)}",
                "genre": "Audiobook",
            }
            await _tagged(
                chapter.file, "mp3", Metadata(fields), cover, "-id3v2_version", 3, ffmpeg.file(tagged)
            )
            name = f"{number - has_credits:0{max(2, len(str(len(chapters))))}} {file_stem(chapter.title)}.mp3"
            await asyncio.to_thread(archive.write, tagged, name)


async def _tagged(
    sound: Path, container: str, metadata: Metadata, cover: Path | None, *output: object
) -> None:
    picture = ("-i", ffmpeg.file(cover), "-map", 1, "-disposition:v", "attached_pic") if cover else ()
    await ffmpeg.run(
        *("-f", container, "-i", ffmpeg.file(sound), *picture[:2]),
        *("-map", "0:a", *picture[2:], "-c", "copy", *output),
        metadata=metadata,
    )


def _cover(tags: Tags, scratch: Path) -> Path | None:
    return tags.cover and from_picture(tags.cover, scratch)
