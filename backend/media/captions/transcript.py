"""Timed text: words, the segments that hold them, and a whole transcript. Times are seconds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

# These scripts use no spaces: Thai, Lao, Myanmar, Khmer, kana, Han and full-width punctuation.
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
_SHORTEST_LOOP, _LONGEST_LOOP = 5, 12  # words that repeat, and in the phrase


@dataclass(frozen=True)
class Word:
    """A word with its punctuation. `joined` means that no space comes before it, as in Chinese."""

    text: str
    start: float
    end: float
    joined: bool = False
    confidence: float = 1  # the recognizer's, up to 1

    @property
    def bare(self) -> str:
        """Returns the word without case or punctuation."""
        return "".join(filter(str.isalnum, self.text.casefold()))


@dataclass(frozen=True)
class Segment:
    """A stretch of text, such as one caption. `words` is empty until they have been timed."""

    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()
    speaker: str = ""
    language: str = ""  # empty means its transcript's
    original: str = ""  # the text before translation
    opens_paragraph: bool | None = None  # None leaves it to the pauses and the length

    @property
    def one_line(self) -> str:
        return join_lines(self.text.splitlines())

    def timed_words(self) -> tuple[Word, ...]:
        """Returns the words, with estimated times where none were measured."""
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
        paragraphs: list[list[str]] = []
        for segment, opens in zip(with_names(self.segments), paragraph_starts(self.segments), strict=True):
            if opens:
                paragraphs.append([])
            if segment.one_line and paragraphs:
                paragraphs[-1].append(segment.one_line)
        return [join_lines(lines) for lines in paragraphs]


def paragraph_starts(segments: Iterable[Segment]) -> Iterator[bool]:
    """A paragraph opens at each speaker, and after a sentence where one rests or has gone on long."""
    rested_since, length, speaker, last = 0.0, 0, "", ""
    for segment in segments:
        line, opens = segment.one_line, segment.opens_paragraph
        if opens is None:
            is_due = segment.start - rested_since > _PARAGRAPH_PAUSE or length > _PARAGRAPH_LENGTH
            opens = is_due and ends_sentence(last)
        opens = bool(line) and (opens or not last or segment.speaker != speaker)
        yield opens
        if line:
            length, last = len(line) + (0 if opens else length + 1), line
        rested_since, speaker = segment.end, segment.speaker


def with_names(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Puts each speaker's name before the first words of their turn."""
    speaker = ""
    for segment in segments:
        is_new = segment.speaker not in (speaker, "")
        yield replace(segment, text=f"{segment.speaker}: {segment.text}") if is_new else segment
        speaker = segment.speaker


def loop_in(words: Sequence[Word]) -> range:
    """Finds a phrase that a stuck recognizer says over and over. The range is empty if there is none."""
    bare = [word.bare for word in words]
    for period in range(1, _LONGEST_LOOP + 1):
        run = 0
        for at in range(period, len(bare) + 1):
            if at < len(bare) and bare[at] == bare[at - period] and not bare[at].isdigit():
                run += 1
            elif run >= max(2 * period, _SHORTEST_LOOP):
                return range(at - run - period, at)
            else:
                run = 0
    return range(0)


def ends_sentence(text: str) -> bool:
    """Tells whether the text stops at a full stop or its like, and not at a title such as "Dr."."""
    text = text.rstrip("\"'”’»)」』）")
    is_title = re.search(r"\b(Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|vs)\.$", text[-6:])
    return text.endswith(tuple(".!?…。！？؟।")) and not is_title


def ends_clause(text: str) -> bool:
    return text.endswith(tuple(",;:—–，、；：،")) or ends_sentence(text)


def join_words(words: Iterable[Word]) -> str:
    return "".join(word.text if word.joined else f" {word.text}" for word in words).strip()


def join_lines(lines: Iterable[str]) -> str:
    """Joins lines, with a space between them unless their script uses none."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and not _UNSPACED_SEAM.match(parts[-1][-1] + line[0]):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def spread_words(text: str, start: float, end: float) -> tuple[Word, ...]:
    """Splits text into words, and shares the time out among them by their length."""
    found = list(_WORD.finditer(text))
    edges = list(accumulate((len(match[0]) for match in found), initial=0))
    times = [round(start + (end - start) * edge / max(edges[-1], 1), 3) for edge in edges]
    return tuple(
        Word(match[0], times[n], times[n + 1], joined=n > 0 and found[n - 1].end() == match.start())
        for n, match in enumerate(found)
    )


def clock(seconds: float) -> str:
    """Formats a time as a player shows it: 12:30, or 1:02:30."""
    minutes, second = divmod(round(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
