"""Reads, trims and levels spoken lines."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from backend.media.audio.loudness import level, resample
from backend.media.audio.samples import Samples, wav_bytes

FORMATS = {
    "wav": ("-c:a", "pcm_s16le", "-rf64", "auto"),
    "mp3": ("-c:a", "libmp3lame", "-q:a", "2"),
    "flac": ("-c:a", "flac"),
    "opus": ("-c:a", "libopus", "-b:a", "64k"),
}
# The usual coder takes five times as long, and is no truer.
SPEECH_AAC = "-c:a", "aac", "-aac_coder", "fast", "-b:a", "96k"

FRAME_SECONDS = 0.01
_MARGIN = 0.06  # kept around the sound, for soft consonants
_FLOOR = 10 ** (-55 / 20)  # below this is silence, however quiet the rest
_RANGE = 10 ** (-40 / 20)  # So is anything this far under the loudest moment.


def read_wav(wav: bytes, rate: int) -> Samples:
    """Reads a WAV file that a model or this program made. People's files go through `samples`."""
    samples, own_rate = soundfile.read(io.BytesIO(wav), dtype="float32", always_2d=True)
    return resample(np.nan_to_num(samples[:, 0]), own_rate, rate)


def wav_seconds(wav: bytes) -> float:
    return float(soundfile.info(io.BytesIO(wav)).duration)


def frame_levels(samples: Samples, rate: int) -> Samples:
    size = round(FRAME_SECONDS * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return np.asarray(np.sqrt(np.mean(frames**2, axis=1)))


def trim_silence(samples: Samples, rate: int) -> Samples:
    """Trims the silence at both ends, and fades them so that a join cannot click."""
    size, levels = round(FRAME_SECONDS * rate), frame_levels(samples, rate)
    sounding = np.flatnonzero(levels > max(_FLOOR, levels.max(initial=0) * _RANGE))
    if not len(sounding):
        return samples[:0]
    margin = round(_MARGIN * rate)
    trimmed = samples[max(0, sounding[0] * size - margin) : (sounding[-1] + 1) * size + margin].copy()
    fade = np.linspace(0, 1, size // 2, dtype=np.float32)
    trimmed[: len(fade)] *= fade
    trimmed[-len(fade) :] *= fade[::-1]
    return trimmed


def tidy_line(wav: bytes, max_seconds: float, rate: int) -> bytes:
    """Caps, trims and levels a model's answer. Silence leaves nothing.

    Each line is levelled by itself: speakers then match, and no edit changes another line by a bit.
    """
    line = trim_silence(read_wav(wav, rate)[: round(max_seconds * rate)], rate)
    return wav_bytes(level(line, rate) if len(line) else line, rate)


def read_joined(files: Iterable[Path], gap: float, rate: int) -> Samples:
    silence = np.zeros(round(gap * rate), dtype=np.float32)
    return np.concatenate([part for file in files for part in (silence, read_wav(file.read_bytes(), rate))])
