"""What a job leaves for the caption editor, and how an edit keeps the times of untouched words."""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from backend.media.transcript import Segment, Transcript, Word, spread_words

DOCUMENTS = "editor/documents.json"  # among a job's results


@dataclass(frozen=True)
class Document:
    """The captions of one recording. Files are named as they are among the job's results."""

    name: str
    source: int  # which of the request's recordings or drafts it came from
    transcript: Transcript
    files: tuple[str, ...]
    fastest: int  # characters a second that its style allows
    player: str | None
    shows_picture: bool  # in the player
    is_video: bool


_JSON = TypeAdapter(list[Document])


def write_documents(path: Path, documents: list[Document]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(_JSON.dump_json(documents))


def read_documents(path: Path) -> list[Document]:
    return _JSON.validate_json(path.read_bytes())


def with_word_times(edited: Transcript, earlier: Transcript) -> Transcript:
    """A cue that is where it was, with as many words, keeps their times. The others get estimates."""
    before = {(cue.start, cue.end): cue.words for cue in earlier.segments}
    cues = (_retimed(cue, before.get((cue.start, cue.end), ())) for cue in edited.segments)
    return replace(edited, segments=tuple(cues))


def _retimed(cue: Segment, timed: tuple[Word, ...]) -> Segment:
    words = spread_words(cue.one_line, cue.start, cue.end)
    if len(words) != len(timed):
        return cue
    pairs = zip(words, timed, strict=True)
    return replace(cue, words=tuple(replace(new, start=old.start, end=old.end) for new, old in pairs))
