"""Puts captions on a video: as a track that a player can switch off, or burned into the picture."""

import asyncio
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from backend.errors import Refused
from backend.media import ffmpeg
from backend.media.captions.shaping import Style
from backend.media.captions.writers import WORD_JOINER, srt, tidy, timestamp
from backend.media.languages import TRACK_CODES
from backend.media.probe import Media, source
from backend.media.transcript import Segment, Transcript

_SCRIPT = "captions.ass"  # a fixed name in the working folder, so that no user's text enters a filter
_CJK_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")


def soft_suffix(video: Path, media: Media) -> str:
    """A container that takes the video's streams as they are."""
    if media.container != "mov":
        return ".mkv"
    return ".mov" if video.suffix.lower() == ".mov" else ".mp4"


async def add_track(video: Path, captions: Transcript, target: Path, scratch: Path) -> None:
    """The picture and every audio track are copied as they are."""
    track = scratch / "track.srt"
    # A player's own decoder drops whatever stands between braces, so these are their full-width twins.
    track.write_text(srt(captions.segments).replace("{", "｛").replace("}", "｝"), encoding="utf-8")
    codec = ("copy",) if target.suffix == ".mkv" else ("mov_text", "-movflags", "+faststart")
    await ffmpeg.run(
        *("-fflags", "+genpts", *source(video), "-f", "srt", "-i", ffmpeg.file(track)),
        *("-map", "0:V:0", "-map", "0:a", "-map", "1", "-c", "copy", "-c:s", *codec),
        *("-metadata:s:s:0", f"language={TRACK_CODES.get(captions.language, 'und')}"),
        *("-disposition:s:0", "default", ffmpeg.file(target)),
    )


async def prepare_burning(cues: Sequence[Segment], style: Style, media: Media, scratch: Path) -> None:
    """Writes the script that `burn` draws, and refuses text that would come out as empty boxes."""
    letters = " ".join(sorted({letter for cue in cues for letter in cue.text if letter.isprintable()}))
    (scratch / _SCRIPT).write_text(_script([Segment(0, 1, letters)], style, media), encoding="utf-8")
    trial = ("-v", "warning", "-f", "lavfi", "-i", "color=s=64x64:d=0.04", "-vf", f"ass={_SCRIPT}")
    async with ffmpeg.started(*trial, "-f", "null", "-", cwd=scratch) as process:
        _, log = await process.communicate(b"")
    if missing := [chr(int(code, 16)) for code in re.findall(rb"fallback with glyph 0x(\w+)", log)]:
        fonts = " and ".join(dict.fromkeys(map(_font_for, missing)))
        raise Refused(
            f'No installed font has "{"".join(dict.fromkeys(missing))[:12]}"; '
            f"install {fonts}, or add the captions as a soft track."
        )
    (scratch / _SCRIPT).write_text(_script(cues, style, media), encoding="utf-8")


async def burn(
    video: Path, track: int, seconds: float, target: Path, scratch: Path, on_progress: Callable[[float], None]
) -> None:
    """An MP4 that phones play. Where the sound outlasts the picture, the last frame stays."""
    picture = (
        "scale=trunc(iw*sar/2)*2:trunc(ih/2)*2,setsar=1,format=yuv420p,"
        f"tpad=stop_mode=clone:stop=-1,ass={_SCRIPT}"
    )
    async with ffmpeg.started(
        *("-progress", "pipe:", *source(video), "-map", "0:V:0", "-map", f"0:a:{track}", "-t", seconds),
        *("-vf", picture, "-c:v", "libx264", "-preset", "superfast", "-crf", 22),
        *("-af", "aresample=48000:async=1:first_pts=0", "-c:a", "aac", "-b:a", "160k"),
        *("-movflags", "+faststart", ffmpeg.file(target)),
        cwd=scratch,
    ) as process:
        if process.stdout and process.stderr:
            log, _ = await asyncio.gather(process.stderr.read(), _follow(process.stdout, on_progress))
        if await process.wait():
            raise ffmpeg.FfmpegError(log)


async def _follow(progress: asyncio.StreamReader, on_progress: Callable[[float], None]) -> None:
    async for line in progress:
        if reached := re.match(rb"out_time_us=(\d+)", line):
            on_progress(int(reached[1]) / 1e6)


def _script(cues: Sequence[Segment], style: Style, media: Media) -> str:
    """ASS on a canvas 1000 high, with type small enough for a full line of most fonts to fit across it."""
    width = round(1000 * (media.picture.aspect if media.picture else 1))
    is_social = style.lines == 1
    side = round(0.08 * width)
    size = round(min(80 if is_social else 56, (width - 2 * side) / (12 if is_social else 20)))
    # Apps draw their own buttons over the foot of an upright video.
    margin = 220 if width < 1000 else 160 if is_social else 60
    events = "".join(
        f"Dialogue: {timestamp(cue.start)[:-1]},{timestamp(cue.end)[:-1]},Default,{_escaped(cue.text)}\n"
        for cue in cues
    )
    return (
        f"[Script Info]\nScriptType: v4.00+\nPlayResX: {width}\nPlayResY: 1000\nScaledBorderAndShadow: yes\n"
        "[V4+ Styles]\nFormat: Name,Fontname,Fontsize,PrimaryColour,OutlineColour,Bold,ScaleX,ScaleY,"
        "BorderStyle,Outline,Alignment,MarginL,MarginR,MarginV,Encoding\n"
        f"Style: Default,Arial,{size},&H00FFFFFF,&H00000000,{-is_social},100,100,"
        f"1,{size / 16},2,{side},{side},{margin},-1\n"
        f"[Events]\nFormat: Start,End,Style,Text\n{events}"
    )


def _escaped(text: str) -> str:
    return tidy(text).replace("\\", f"\\{WORD_JOINER}").replace("{", r"\{").replace("\n", r"\N")


def _font_for(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    if script in _CJK_SCRIPTS:
        return "Noto Sans CJK (Debian's fonts-noto-cjk)"
    if unicodedata.category(letter)[0] in "LM":
        return f"Noto Sans {script.title()} (Debian's fonts-noto-core)"
    return "Noto Sans Symbols (Debian's fonts-noto-core)"
