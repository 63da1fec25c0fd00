"""Mixes a Timeline's audio tracks, sample by sample and a block at a time."""

import threading
import wave
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from backend.media.audio.loudness import resample, unclipped
from backend.media.audio.samples import Samples, stream_channels
from backend.media.probe import Track, probe
from backend.media.timeline.document import AudioClip, AudioTrack

FORMATS = (".wav", ".mp3", ".flac", ".opus", ".m4a")
_MOST_CHANNELS = 8  # in a FLAC file
_BLOCK_SECONDS = 2
_OPUS_LAYOUTS = "mono|stereo|3.0|quad|5.0|5.1|6.1|7.1"
_MP3_KILOBITS = (96, 112, 128, 160, 192, 224, 256, 320)
_MOST_TAKE_BYTES = 6_000_000  # about a minute at 48 kHz


@dataclass(frozen=True)
class Quality:
    """The best that any source of a mix has."""

    rate: int
    channels: int
    bits: int  # bits per sample, or 0 if every source is lossy
    kilobits: int  # a second, of the lossy sources that state it

    @classmethod
    def of(cls, tracks: Sequence[AudioTrack]) -> "Quality":
        used = {(clip.source, clip.stream) for track in tracks for clip in track.clips}
        sources = [_track(path, stream) for path, stream in used] or [Track("", "", False, False)]
        return cls(
            rate=max(each.rate for each in sources),
            channels=min(max(each.channels for each in sources), _MOST_CHANNELS),
            bits=max(each.bits for each in sources),
            kilobits=max(0 if each.bits else round(each.bit_rate / 1000) for each in sources),
        )

    def encoding(self, suffix: str, number: int) -> list[object]:
        """Returns ffmpeg's options for a mix that is that audio track of such a file."""
        options: dict[str, object]
        kilobits = max(self.kilobits, (96 if self.kilobits and not self.bits else 160) * self.channels)
        if suffix == ".wav" or (suffix == ".mov" and self.bits):
            options = {"c": "pcm_s24le" if self.bits > 16 else "pcm_s16le"}
        elif suffix == ".flac" or (suffix == ".mkv" and self.bits):
            options = {"c": "flac", "sample_fmt": "s32" if self.bits > 16 else "s16"}
        elif suffix == ".mp3":
            kilobits = next((each for each in _MP3_KILOBITS if each >= kilobits), _MP3_KILOBITS[-1])
            options = {"c": "libmp3lame", "b": f"{kilobits}k"}
        elif suffix == ".opus":
            kilobits = min(max(self.kilobits, 64 * self.channels), 256 * self.channels)
            options = {"c": "libopus", "b": f"{kilobits}k", "filter": f"aformat=cl={_OPUS_LAYOUTS}"}
        else:
            options = {"c": "aac", "aac_coder": "fast", "b": f"{kilobits}k"}
        return [word for name, value in options.items() for word in (f"-{name}:a:{number}", value)]


def mix(
    tracks: Sequence[AudioTrack], quality: Quality, seconds: float, target: Path, stop: threading.Event
) -> None:
    """Writes the tracks' sum without loss. This blocks, until it is done or `stop` is set."""
    # Speech takes little room as it is, and compressing it would take longer than mixing it.
    is_speech = (quality.channels, quality.bits) == (1, 16)
    stored = {"format": "RF64"} if is_speech else {"format": "FLAC", "compression_level": 0}
    depth = "PCM_16" if is_speech else "PCM_24"
    with (
        soundfile.SoundFile(target, "w", quality.rate, quality.channels, depth, **stored) as output,
        closing(play(tracks, quality, seconds, _BLOCK_SECONDS * quality.rate, stop)) as blocks,
    ):
        for block in unclipped(blocks, quality.rate):
            output.write(block.clip(-1, 1))


def play(
    tracks: Sequence[AudioTrack], quality: Quality, seconds: float, size: int, stop: threading.Event
) -> Generator[Samples, None, None]:
    """Yields the tracks' sum in blocks of `size` samples, until it is done or `stop` is set."""
    length = round(seconds * quality.rate)
    with ExitStack() as stack:
        players = [stack.enter_context(closing(_Player(track, quality, stop))) for track in tracks]
        for start in range(0, length, size):
            if stop.is_set():
                return
            block = np.zeros((min(size, length - start), quality.channels), np.float32)
            for player in players:
                player.add_to(block, start)
            yield block


class _Player:
    """Plays one track. It keeps one decoder open, and starts another only for a clip that needs it."""

    def __init__(self, track: AudioTrack, quality: Quality, stop: threading.Event) -> None:
        self._waiting, self._quality, self._stop = deque(track.clips), quality, stop
        self._gain_times, self._gains = np.array(track.gains or [(0, 0)], float).T.copy()
        self._decoder = ExitStack()
        self._opened: tuple[Path, int] | None = None
        self._blocks: Iterator[Samples] = iter(())
        self._held: Samples = np.zeros((0, quality.channels), np.float32)
        self._position = 0  # the source position of the first sample that is held

    def add_to(self, block: Samples, start: int) -> None:
        """Adds the track's sound to a block, whose first sample is number `start` of the result."""
        rate, end = self._quality.rate, start + len(block)
        while self._waiting and (at := round((clip := self._waiting[0]).at * rate)) < end:
            until = round(clip.until * rate)
            first, last = max(at, start), min(until, end)
            if last > first:
                sound = self._read(clip, first + round(clip.start * rate) - at, last - first)
                block[first - start :][: len(sound)] += sound * self._gain(clip, first, len(sound))
            if until > end:
                break
            self._waiting.popleft()

    def close(self) -> None:
        self._decoder.close()

    def _gain(self, clip: AudioClip, first: int, count: int) -> float | NDArray[np.float64]:
        """Returns the factor for `count` samples of the result, from number `first` on."""
        if len(self._gains) == 1 and not (clip.fade_in or clip.fade_out):
            return float(10 ** ((clip.gain + self._gains[0]) / 20))
        rate, places = self._quality.rate, np.arange(first, first + count)
        at, until = round(clip.at * rate), round(clip.until * rate)
        gain = 10 ** ((clip.gain + np.interp(places / rate, self._gain_times, self._gains)) / 20)
        for fade, from_edge in ((clip.fade_in, places - at), (clip.fade_out, until - 1 - places)):
            gain *= np.minimum(from_edge / (fade * rate), 1) if fade else 1
        return np.asarray(gain[:, None])

    def _read(self, clip: AudioClip, first: int, count: int) -> Samples:
        """Returns samples of the clip's source. There are fewer where the source ends early."""
        if self._opened != (clip.source, clip.stream) or first < self._position:
            self._open(clip)
        while self._position + len(self._held) < first + count and not self._stop.is_set():
            if (block := next(self._blocks, None)) is None:
                break
            passed = min(first - self._position, len(self._held))
            self._held = np.concatenate([self._held[passed:], block])
            self._position += passed
        return self._held[first - self._position :][:count]

    def _open(self, clip: AudioClip) -> None:
        # It decodes from the start, because a seek does not land on an exact sample in every format.
        self._decoder.close()
        rate, channels = self._quality.rate, self._quality.channels
        path, stream = (clip.stand_in, 0) if clip.stand_in else (clip.source, clip.stream)
        if channels <= 2 and _take_rate(path):
            self._blocks = iter([_read_take(path, rate, channels)])
        else:
            blocks = stream_channels(path, probe(path), stream, rate, channels)
            self._blocks = iter(self._decoder.enter_context(blocks))
        self._held, self._position = self._held[:0], 0
        self._opened = clip.source, clip.stream


def _track(path: Path, stream: int) -> Track:
    if rate := _take_rate(path):
        return Track("pcm_s16le", "", is_mono=True, is_default=True, rate=rate, channels=1, bits=16)
    return probe(path).tracks[stream]


def _take_rate(path: Path) -> int:
    """Returns the rate of a short 16-bit mono WAV file, and 0 for any other file.

    A book has thousands of such takes, and a process for each would cost more than the whole mix.
    """
    # The module raises RuntimeError for a chunk that overruns its file.
    with suppress(wave.Error, EOFError, OSError, RuntimeError), wave.open(str(path)) as file:
        if (file.getnchannels(), file.getsampwidth()) == (1, 2) and 8_000 <= file.getframerate() <= 48_000:
            is_whole = 0 < 2 * file.getnframes() < path.stat().st_size <= _MOST_TAKE_BYTES
            return file.getframerate() if is_whole else 0
    return 0


def _read_take(path: Path, rate: int, channels: int) -> Samples:
    with wave.open(str(path)) as file:
        data, own_rate = file.readframes(file.getnframes()), file.getframerate()
    # Like ffmpeg, it shares a mono sound's power between two channels.
    samples = np.frombuffer(data, np.int16, count=len(data) // 2) * np.float32(channels**-0.5 / 32768)
    resampled = samples if own_rate == rate else resample(samples, own_rate, rate)
    return np.repeat(resampled[:, None], channels, axis=1)
