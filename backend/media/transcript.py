"""Timed text: words, the segments that hold them, and a whole transcript. Times are seconds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han, full-width punctuation.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"
_HAN_OR_KANA = "\u3040-\u30ff\u3400-\u9fff"
_OPENERS = "「『（《“"
_WORD = re.compile(
    rf"[{_OPENERS}]{{0,8}}[{_HAN_OR_KANA}][^\w\s{_OPENERS}]*"  # one character and its punctuation
    rf"|(?:(?![{_OPENERS}]{{0,8}}[{_HAN_OR_KANA}])\S)+"
)
_UNSPACED_SEAM = re.compile(f"[{_UNSPACED}]{{2}}")
_PARAGRAPH_PAUSE = 2.0
_PARAGRAPH_LENGTH = 500


@dataclass(frozen=True)
class Word:
    """A word with its punctuation. `joined` means that no space comes before it, as in Chinese."""

    text: str
    start: float
    end: float
    joined: bool = False


@dataclass(frozen=True)
class Segment:
    """A stretch of text, such as one caption. `words` is empty until they have been timed."""

    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()

    @property
    def one_line(self) -> str:
        return join_lines(self.text.splitlines())

    def timed_words(self) -> tuple[Word, ...]:
        """The words, with estimated times where none were measured."""
        return self.words or spread_words(self.one_line, self.start, self.end)


@dataclass(frozen=True)
class Transcript:
    """What was said in one recording. `language` is a code such as "en", or "" if unknown."""

    language: str
    duration: float
    segments: tuple[Segment, ...] = ()

    @property
    def text(self) -> str:
        return join_lines(segment.one_line for segment in self.segments)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for segment in self.segments for word in segment.timed_words())

    def paragraphs(self) -> list[str]:
        """The text, broken after a sentence where the speaker rests or has gone on for long."""
        paragraphs: list[list[str]] = []
        rested_since, length = 0.0, 0
        for segment in self.segments:
            due = segment.start - rested_since > _PARAGRAPH_PAUSE or length > _PARAGRAPH_LENGTH
            if line := segment.one_line:
                if not paragraphs or (due and ends_sentence(paragraphs[-1][-1])):
                    paragraphs.append([])
                    length = 0
                length += len(line) + bool(length)
                paragraphs[-1].append(line)
            rested_since = segment.end
        return [join_lines(lines) for lines in paragraphs]


def ends_sentence(text: str) -> bool:
    """Whether the text stops at a full stop or its like, rather than at a title such as "Dr."."""
    text = text.rstrip("\"'”’»)」』）")
    is_title = re.search(r"\b(Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|vs)\.$", text[-6:])
    return text.endswith(tuple(".!?…。！？؟।")) and not is_title


def join_words(words: Iterable[Word]) -> str:
    return "".join(word.text if word.joined else f" {word.text}" for word in words).strip()


def join_lines(lines: Iterable[str]) -> str:
    """Run lines together, with a space between them unless their script uses none."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and not _UNSPACED_SEAM.match(parts[-1][-1] + line[0]):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def spread_words(text: str, start: float, end: float) -> tuple[Word, ...]:
    """Split text into words and share the time out among them by their length."""
    found = list(_WORD.finditer(text))
    edges = list(accumulate((len(match[0]) for match in found), initial=0))
    times = [round(start + (end - start) * edge / max(edges[-1], 1), 3) for edge in edges]
    return tuple(
        Word(match[0], times[n], times[n + 1], joined=n > 0 and found[n - 1].end() == match.start())
        for n, match in enumerate(found)
    )


def clock(seconds: float) -> str:
    """A time as a player shows it: 12:30, or 1:02:30."""
    minutes, second = divmod(round(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
