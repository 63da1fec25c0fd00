"""Looks into a sound or video file without decoding it."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from backend.errors import Refused
from backend.media import ffmpeg

# Only formats that hold their own media. A playlist (concat, HLS, DASH) would have ffmpeg open other files.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dss,dts,dv,eac3,flac,flv,g722,gsm,loas,matroska,mov,mp3,mpc,"
    "mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,rm,tta,voc,w64,wav,wtv,wv"
)
# A file's own tags are printed deeper than this, so they cannot pass for a stream.
_STREAM = re.compile(
    r"^ {2,4}Stream #0:\d+(?:\[\w+\])?(?:\((\w+)\))?: (Audio|Video|Subtitle): (\w+)(.*)$", re.M
)
_HDR = re.compile(r"arib-std-b67|smpte2084")
_LAYOUTS = {"mono": 1, "quad": 4, "hexagonal": 6, "octagonal": 8}
_DURATION = re.compile(r"^  Duration: (\d+):(\d+):([\d.]+)", re.M)


@dataclass(frozen=True)
class Track:
    """One audio track."""

    codec: str
    language: str  # as the file tags it, such as "eng"; often empty
    is_mono: bool
    is_default: bool
    rate: int = 48_000
    channels: int = 2
    has_centre: bool = False  # surround sound, whose speech has a channel of its own


@dataclass(frozen=True)
class Picture:
    """The moving picture of a video; cover art does not count."""

    codec: str
    aspect: float  # width over height, as it is shown
    fps: float = 30
    is_hdr: bool = False


@dataclass(frozen=True)
class Media:
    container: str  # ffmpeg's name, such as "mov" or "matroska"
    duration: float | None  # what the file claims; a browser's recording claims nothing
    tracks: tuple[Track, ...]
    picture: Picture | None
    subtitles: tuple[str, ...] = ()  # each track's codec

    @property
    def default_track(self) -> int:
        """The one that a player would choose, counted from 0."""
        return next((n for n, track in enumerate(self.tracks) if track.is_default), 0)


def source(path: Path) -> tuple[str, ...]:
    """ffmpeg's arguments for reading a file that a user gave us."""
    return ("-protocol_whitelist", "file", "-format_whitelist", _FORMATS, "-i", ffmpeg.file(path))


def probe(path: Path) -> Media:
    """Refuses what is not sound or video."""
    if not path.is_file():
        raise Refused(f"{path} is not a file; check the path.")
    if not path.stat().st_size:
        raise Refused(f"{path.name} is empty; record or copy it again.")
    # With no output named, ffmpeg describes its input and stops.
    done = subprocess.run(ffmpeg.command("-v", "info", *source(path)), capture_output=True)
    report = done.stderr.decode(errors="replace")
    if container := re.search(r"^Input #0, (\w+)", report, re.M):
        return _parse(container[1], report)
    if "moov atom not found" in report:
        raise Refused(f"{path.name} is cut off or damaged (its index is missing); copy or export it again.")
    raise Refused(f"{path.name} is not a sound or video file; use one such as WAV, MP3, M4A or MP4.")


def measure(path: Path, track: int, at_most: float) -> float | None:
    """The length of a track whose file does not state one, from its packets, up to `at_most` seconds."""
    copy = ("-map", f"0:a:{track}", "-t", at_most, "-c", "copy", "-f", "null", "-")
    done = subprocess.run(ffmpeg.command("-progress", "pipe:", *source(path), *copy), capture_output=True)
    reached = re.findall(rb"out_time_us=(\d+)", done.stdout)
    return int(reached[-1]) / 1e6 if reached else None


def _parse(container: str, report: str) -> Media:
    tracks, pictures, subtitles = [], [], []
    for language, kind, codec, details in _STREAM.findall(report):
        if kind == "Audio":
            tracks.append(_track(codec, "" if language == "und" else language, details, report))
        elif kind == "Subtitle":
            subtitles.append(codec)
        elif "(attached pic)" not in details:
            pictures.append(
                Picture(codec, _aspect(details, report), _fps(details), bool(_HDR.search(details)))
            )
    duration = None
    if (stated := _DURATION.search(report)) and "Estimating duration from bitrate" not in report:
        duration = int(stated[1]) * 3600 + int(stated[2]) * 60 + float(stated[3])
    return Media(container, duration, tuple(tracks), pictures[0] if pictures else None, tuple(subtitles))


def _track(codec: str, language: str, details: str, report: str) -> Track:
    found = re.search(r", (\d+) Hz, ([^,]*)", details)
    rate, layout = (int(found[1]), found[2]) if found else (48_000, "stereo")
    counted = re.match(r"[\d.]+", layout)  # "5.1(side)", "6 channels"
    channels = sum(map(int, counted[0].split("."))) if counted else _LAYOUTS.get(layout.partition("(")[0], 2)
    # A field recorder's channels have no layout, and each is a microphone.
    has_centre = bool(re.match(r"[5-7]\.", layout)) and f"Guessed Channel Layout: {layout}" not in report
    return Track(codec, language, channels == 1, "(default)" in details, rate, channels, has_centre)


def _fps(details: str) -> float:
    """ffmpeg rounds NTSC's rates as it prints them."""
    found = re.search(r", ([\d.]+) fps", details) or re.search(r", ([\d.]+) tbr", details)
    fps = (float(found[1]) if found else 0) or 30
    return next((whole / 1.001 for whole in (24, 30, 60, 120) if abs(fps - whole / 1.001) < 0.006), fps)


def _aspect(details: str, report: str) -> float:
    sides = re.search(r"DAR ([1-9]\d*):([1-9]\d*)", details) or re.search(r", ([1-9]\d*)x([1-9]\d*)", details)
    aspect = int(sides[1]) / int(sides[2]) if sides else 1
    # A phone stores an upright video on its side.
    return 1 / aspect if re.search(r"rotation of -?(90|270)\.", report) else aspect
