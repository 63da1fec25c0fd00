"""Reads a script as it is typed: prose or Markdown, `Name: words`, `[pause 1s]` and `[at 0:10]`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from pathlib import Path

from backend.errors import Refused
from backend.features.speech.labels import Label, is_dialogue, label_of
from backend.features.speech.quotations import Dialogue
from backend.features.speech.script import MAX_CHARACTERS, NARRATOR, Line, Script, Span, fold, script_of
from backend.features.speech.sentences import clean
from backend.files import read_text
from backend.media.captions.transcript import ends_sentence, join_lines
from backend.media.text.reading import without_emoji
from backend.media.text.reading.markdown import Row, has_code, prose, rows_of

MAX_PAUSE = 60.0
NO_WORDS = "There are no words to speak; type some text or open a script."
PROSE_ONLY = "Its words are prose and pauses; remove its code and each [at ...]."
_WRAP_WIDTH = 50  # a shorter row without a full stop is a heading, not wrapped prose

_AT = re.compile(r"\[at (?:(\d{1,2}):)?(\d{1,4}):([0-5]\d(?:\.\d{1,3})?)\]")
_MARK = re.compile(r"(\[at [\d:.]{4,14}\]|\[ ?pause(?![a-z])[^\[\]]*\]?)", re.IGNORECASE)
_LENGTH = re.compile(r"\[ ?pause[ :=]*+(?:(\d++|\d*+[.,]\d++) ?(ms|s|secs?|seconds?)?)? ?\]", re.IGNORECASE)
_RIGHT_MARK = re.compile(r"(\[at [\d:.]{4,14}\]|\[ ?pause[ :=\d.,]{0,12}(?:ms|s|secs?|seconds?)? ?\])", re.I)


@dataclass(frozen=True)
class Reading:
    """Says how a text is to be read."""

    cast: Collection[str] = ()  # names that are known to be speakers
    plain: bool = False  # `Name:` is read aloud.
    literal: bool = False  # Markdown's signs and emoji are read aloud.
    dialogue: Dialogue | None = None  # who says the quotations, if not the narrator


@dataclass
class TypedParagraph:
    row: int
    speaker: str
    rows: list[str]
    label: str = ""  # such as "Anna (laughing): "
    marks: str = ""  # Markdown's, such as "## "
    heading: int = 0

    def span(self, *, literal: bool) -> Span:
        text = join_lines(self.rows)
        words = text if literal else clean(without_emoji(prose(text)))
        return Span(words, self.speaker, heading=self.heading, row=self.row)


@dataclass(frozen=True)
class TypedLine:
    words: str  # as they are typed, pauses and all
    span: Span
    sentence: str = ""


@dataclass(frozen=True)
class Turn:
    """A paragraph, for editing line by line. Its label and its lines can take the place of its rows."""

    rows: range  # its rows in the text, from 0
    label: str  # such as "Anna: "
    passes_speaker_on: bool  # the next has no label, so this one's must stay even without words
    lines: tuple[TypedLine, ...]


def pause_mark(seconds: float) -> str:
    return f"[pause {seconds:g}s]"


def at_mark(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"[at {minutes}:{hundredths / 100:05.2f}]"


def with_marks(line: Line) -> str:
    if line.at is not None:
        return f"{at_mark(line.at)} {line.text}"
    return f"{pause_mark(line.pause)} {line.text}" if line.scripted_pause else line.text


def read_script(path: Path) -> str:
    return read_text(path, MAX_CHARACTERS + 1)


def parse_script(
    text: str,
    cast: Collection[str] = (),
    *,
    plain: bool = False,
    literal: bool = False,
    dialogue: Dialogue | None = None,
) -> Script:
    """Reads a script. Its options are those of `Reading`."""
    reading = Reading(cast, plain=plain, literal=literal, dialogue=dialogue)
    script = script_of(_spans(typed_paragraphs(text, reading), reading))
    if not script.lines:
        raise Refused(NO_WORDS)
    if has_code(text) and not literal:
        return replace(script, notes=("Blocks of code are not read; ask for plain text to hear them.",))
    return script


def parse_prose(text: str) -> Script:
    """Reads what is said over one shot or slide. It may be pauses alone, but it cannot be timed."""
    reading = Reading(plain=True)
    spans = list(_spans(typed_paragraphs(text, reading), reading))
    if any(span.at is not None for span in spans):
        raise Refused(PROSE_ONLY)
    return script_of(spans)


def turns(text: str, reading: Reading) -> list[Turn]:
    paragraphs = typed_paragraphs(text, reading)
    lines, found = typed_lines(_spans(paragraphs, reading)), []
    for paragraph, following in zip_longest(paragraphs, paragraphs[1:]):
        rows = range(paragraph.row - 1, paragraph.row - 1 + len(paragraph.rows))
        passes_on = bool(paragraph.label and following and not following.label)
        found.append(Turn(rows, paragraph.marks + paragraph.label, passes_on, lines.get(paragraph.row, ())))
    return found


def typed_lines(spans: Iterable[Span]) -> dict[int, tuple[TypedLine, ...]]:
    """Gives the lines that `script_of` makes of each row's spans, with the marks that stand beside them."""
    found = {}
    for row, own in groupby(spans, key=lambda span: span.row):
        lines: list[TypedLine] = []
        leading: list[str] = []
        for span in own:
            if span.at is not None:
                leading.append(at_mark(span.at))
            elif span.pause is not None and lines and not leading:
                lines[-1] = replace(lines[-1], words=f"{lines[-1].words} {pause_mark(span.pause)}")
            elif span.pause is not None:
                leading.append(pause_mark(span.pause))
            for sentence in span.sentences:
                lines.append(TypedLine(" ".join([*leading, sentence]), span, sentence))
                leading = []
        found[row] = tuple(lines)
    return found


def typed_paragraphs(text: str, reading: Reading) -> list[TypedParagraph]:
    if len(text) > MAX_CHARACTERS:
        raise Refused(f"The text is over {MAX_CHARACTERS:,} characters; split it into parts.")
    if "\0" in text:
        raise Refused("The script holds NUL bytes, so it is not UTF-8 text; save it as plain text in UTF-8.")
    lines = [clean(row) for row in text.splitlines()]
    rows = [Row(line) for line in lines] if reading.literal else rows_of(lines)
    return _paragraphs(rows, [None] * len(rows) if reading.plain else _labels(rows, reading.cast))


def speaker_of(label: Label | None, cast: Collection[str]) -> Label | None:
    """Keeps a label that names a speaker. One of the folded `cast`, or before a time, is never doubted."""
    is_sure = label and (fold(label.name) in cast or (label.looks_named and _AT.match(label.words)))
    return label if label and (label.is_name or is_sure) else None


def at_their_marks(spans: Iterable[Span], *, is_typed: bool) -> Iterator[Span]:
    """Gives each pause and time a span of its own. Unless the text was typed, a faulty mark is words."""
    latest = 0.0
    for span in spans:
        pattern = _MARK if is_typed else _RIGHT_MARK
        for n, part in enumerate(pattern.split(span.text)):
            piece = replace(span, text="", opens="" if n else span.opens)
            if found := _AT.fullmatch(part):
                at = int(found[1] or 0) * 3600 + int(found[2]) * 60 + float(found[3])
                if at < latest:
                    raise Refused(f"Line {span.row}: {at_mark(at)} is before the time above; correct it.")
                yield replace(piece, at=(latest := at))
            elif n % 2 and not part.lower().startswith("[at"):
                yield replace(piece, pause=_pause_seconds(part, span.row))
            else:
                yield replace(piece, text=part)


def _spans(paragraphs: list[TypedParagraph], reading: Reading) -> Iterator[Span]:
    spans = [paragraph.span(literal=reading.literal) for paragraph in paragraphs]
    return at_their_marks(reading.dialogue.divided(spans) if reading.dialogue else spans, is_typed=True)


def _labels(rows: list[Row], cast: Collection[str]) -> list[Label | None]:
    """Finds the speaker that opens each row, if the text is a script at all."""
    known = {fold(name) for name in cast}
    found = [None if row.heading else label_of(row.text) for row in rows]
    labels = [speaker_of(each, known) for each in found]
    is_timed = any(label and _AT.match(label.words) for label in labels)
    spoken = [label for row, label in zip(rows, found, strict=True) if row.text and not row.heading]
    return labels if known or is_timed or is_dialogue(spoken) else [None] * len(rows)


def _paragraphs(rows: list[Row], labels: Sequence[Label | None]) -> list[TypedParagraph]:
    paragraphs: list[TypedParagraph] = []
    spellings: dict[str, str] = {}
    speaker, above = NARRATOR, ""
    for number, (row, label) in enumerate(zip(rows, labels, strict=True), start=1):
        if label:
            speaker = spellings.setdefault(fold(label.name), label.name)
        if not (label or row.heading or row.marks.strip("> ")) and _continues(above, row.text):
            paragraphs[-1].rows.append(row.text)
        elif row.text:
            text, named = (label.words, f"{speaker}{label.direction}: ") if label else (row.text, "")
            paragraphs.append(TypedParagraph(number, speaker, [text], named, row.marks, row.heading))
        above = "" if row.heading else row.text
    return paragraphs


def _continues(above: str, row: str) -> bool:
    """Tells whether an editor wrapped the sentence above onto this row."""
    if not above or not row or ends_sentence(above.rstrip("*_")) or _AT.match(row):
        return False
    return row[0].islower() or len(above) >= _WRAP_WIDTH


def _pause_seconds(mark: str, row: int) -> float:
    match = _LENGTH.fullmatch(mark)
    if not match:
        raise Refused(f"Line {row}: {mark[:30]} is not a pause; write it as [pause 1.5s] or [pause 500ms].")
    seconds = float((match[1] or "1").replace(",", ".")) / (1000 if (match[2] or "").lower() == "ms" else 1)
    if seconds > MAX_PAUSE:
        raise Refused(f"Line {row}: {mark[:30]} is too long; a pause lasts at most {MAX_PAUSE:g} seconds.")
    return seconds
