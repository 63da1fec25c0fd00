"""Puts captions on a video: as a track that a player can switch off, or burned into the picture."""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from backend.errors import Refused
from backend.media import audio, ffmpeg
from backend.media.captions.shaping import Style
from backend.media.captions.writers import WORD_JOINER, srt, tidy, timestamp
from backend.media.languages import TRACK_CODES
from backend.media.probe import Media, source
from backend.media.transcript import Segment, Transcript, with_names
from backend.media.video import standard_picture

_SCRIPT = "captions.ass"  # a fixed name in the working folder, so that no user's text enters a filter
_MOST_AT_ONCE = 6
_MATROSKA_SUBTITLES = ("subrip", "ass", "ssa", "webvtt", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle")
_CJK_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH")


def soft_suffix(video: Path, media: Media) -> str:
    """A container that takes the video's streams as they are."""
    if media.container != "mov":
        return ".mkv"
    return ".mov" if video.suffix.lower() == ".mov" else ".mp4"


async def add_track(video: Path, media: Media, captions: Transcript, target: Path, scratch: Path) -> None:
    """The picture, the sound and the subtitles that it has are copied as they are. Ours is the default."""
    track, is_matroska = scratch / "track.srt", target.suffix == ".mkv"
    cues = captions.segments if is_matroska else _one_at_a_time(list(with_names(captions.segments)))
    # A player's own decoder drops whatever stands between braces, so these are their full-width twins.
    track.write_text(srt(cues).replace("{", "｛").replace("}", "｝"), encoding="utf-8")
    codec = ("copy",) if is_matroska else ("mov_text", "-movflags", "+faststart")
    await ffmpeg.run(
        *("-fflags", "+genpts", *source(video), "-f", "srt", "-i", ffmpeg.file(track)),
        *("-map", "0:V:0", "-map", "0:a?", "-map", "1", *subtitles_kept(media, target)),
        *("-c", "copy", "-c:s:0", *codec),
        *("-metadata:s:s:0", f"language={TRACK_CODES.get(captions.language, 'und')}"),
        *("-disposition:s", "-default", "-disposition:s:0", "default", ffmpeg.file(target)),
    )


def subtitles_kept(media: Media, target: Path) -> list[str]:
    """ffmpeg's arguments for the first input's subtitles that the target can hold."""
    held = _MATROSKA_SUBTITLES if target.suffix == ".mkv" else ("mov_text", "dvd_subtitle")
    return [word for n, codec in enumerate(media.subtitles) if codec in held for word in ("-map", f"0:s:{n}")]


def _one_at_a_time(cues: list[Segment]) -> Iterator[Segment]:
    """An MP4's track shows one cue at a time, so those that overlap share one while they do."""
    shown: deque[Segment] = deque(maxlen=_MOST_AT_ONCE)
    waiting = deque(cues)
    for start, end in pairwise(sorted({time for cue in cues for time in (cue.start, cue.end)})):
        shown = deque((cue for cue in shown if cue.end > start), _MOST_AT_ONCE)
        while waiting and waiting[0].start <= start:
            shown.append(waiting.popleft())
        if shown:
            yield Segment(start, end, "\n".join(cue.text for cue in shown))


async def prepare_burning(cues: Sequence[Segment], style: Style, media: Media, scratch: Path) -> None:
    """Writes the script that `burn` draws, and refuses text that would come out as empty boxes."""
    cues = list(with_names(cues))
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
    video: Path,
    media: Media,
    track: int,
    seconds: float,
    target: Path,
    scratch: Path,
    on_progress: Callable[[float], None],
) -> None:
    """An MP4 that phones play. Where the sound outlasts the picture, the last frame stays."""
    picture = f"{standard_picture(media)},tpad=stop_mode=clone:stop=-1,ass={_SCRIPT}"
    await ffmpeg.follow(
        *(*source(video), "-map", "0:V:0", *audio.mapped(media, track, 48000), "-t", seconds),
        *(
            "-vf",
            picture,
            "-c:v",
            "libx264",
            "-preset",
            "superfast",
            "-crf",
            22,
            "-c:a",
            "aac",
            "-b:a",
            "160k",
        ),
        *("-movflags", "+faststart", ffmpeg.file(target)),
        cwd=scratch,
        on_progress=on_progress,
    )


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
