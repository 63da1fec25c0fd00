"""The one decoder: any recording to mono float32, with times as a player shows them."""

import io
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import soundfile
from numpy.typing import NDArray

from backend.errors import Refused
from backend.media import ffmpeg
from backend.media.probe import Media, probe, source

Samples: TypeAlias = NDArray[np.float32]

SPEECH_RATE = 16_000  # what every recognizer takes
_BLOCK_SECONDS = 2


def choose_track(path: Path, media: Media, track: int | None = None) -> int:
    """Tracks count from 0 here, and from 1 in what people read. None means the file's default."""
    if not media.tracks:
        raise Refused(f"No audio track in {path.name}; choose a file with sound.")
    if track is None:
        return media.default_track
    if not 0 <= track < len(media.tracks):
        raise Refused(
            f"{path.name} has no audio track {track + 1}; choose one from 1 to {len(media.tracks)}."
        )
    return track


def decode(path: Path, rate: int = SPEECH_RATE, *, seconds: float | None = None) -> Samples:
    """A short file whole, or the first `seconds` of any. This blocks."""
    media = probe(path)
    with stream(path, media, choose_track(path, media), rate, seconds) as blocks:
        return np.concatenate([np.zeros(0, np.float32), *blocks])


@contextmanager
def stream(
    path: Path, media: Media, track: int, rate: int = SPEECH_RATE, seconds: float | None = None
) -> Iterator[Iterator[Samples]]:
    """A file of any length, a few seconds at a time. Leaving the context ends ffmpeg."""
    channels = 1 if media.tracks[track].is_mono else 2
    command = ffmpeg.command(
        *source(path),
        *("-map", f"0:a:{track}", *(("-t", seconds) if seconds else ())),
        # Silence fills a late start and dropped packets, so that a sample's place is its time.
        *("-af", f"aresample={rate}:async=1:first_pts=0", "-ac", channels, "-f", "f32le", "pipe:"),
        # In a broadcast stream ffmpeg counts time from the first stream in use, so the picture must be one.
        *(("-map", "0:V:0", "-c", "copy", "-f", "null", "-") if _is_broadcast(media, seconds) else ()),
    )
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            yield _blocks(path, process, log, channels, rate)
        finally:
            process.kill()


def wav_bytes(samples: Samples, rate: int = SPEECH_RATE) -> bytes:
    """A 16-bit WAV file."""
    file = io.BytesIO()
    soundfile.write(file, np.clip(samples, -1, 1), rate, format="WAV", subtype="PCM_16")
    return file.getvalue()


def _is_broadcast(media: Media, seconds: float | None) -> bool:
    return media.container in ("mpeg", "mpegts") and media.picture is not None and not seconds


def _blocks(
    path: Path, process: subprocess.Popen[bytes], log: IO[bytes], channels: int, rate: int
) -> Iterator[Samples]:
    while process.stdout and (data := process.stdout.read(_BLOCK_SECONDS * rate * channels * 4)):
        frames = np.frombuffer(data, np.float32, count=len(data) // (4 * channels) * channels)
        yield _mono(np.nan_to_num(frames, posinf=1, neginf=-1).reshape(-1, channels))
    failed = process.wait()
    log.seek(0)
    # ffmpeg ends well on an MP4 that stops short of its own index.
    if failed or b"partial file" in log.read():
        raise Refused(f"{path.name} is cut off or damaged, and cannot be decoded; copy or export it again.")


def _mono(frames: Samples) -> Samples:
    """Where one channel is wired backwards their sum is silent, and the sound is in their difference."""
    left, right = frames[:, 0], frames[:, -1]
    mid, side = (left + right) / 2, (left - right) / 2
    return side if np.square(side).sum() > 4 * np.square(mid).sum() else mid
