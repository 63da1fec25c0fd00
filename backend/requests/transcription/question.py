"""A question about a recording, for Voxtral."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.catalog import voxtral
from backend.catalog.lineup import Lineup
from backend.catalog.model import Model
from backend.errors import Refused
from backend.requests.transcription.options import Options
from backend.requests.transcription.recording import Recording, recording

SUGGESTIONS = (
    "Summarize this recording.",
    "List the decisions and who will do what.",
    "Translate this recording into French.",
)


@dataclass(frozen=True)
class Question:
    recording: Recording
    text: str
    model: Model

    @property
    def title(self) -> str:
        return f"{self.recording.path.name}: {self.text}"


def can_ask(lineup: Lineup) -> bool:
    return lineup.transcriber().family == voxtral.FAMILY


def question(paths: Sequence[Path], text: str, options: Options, lineup: Lineup) -> Question:
    model = lineup.voxtral(options.model)
    text = text.encode(errors="ignore").decode().strip()
    if not text:
        raise Refused(f'There is no question; type one, such as "{SUGGESTIONS[0]}"')
    if len(text) > voxtral.QUESTION_CHARACTERS:
        raise Refused(
            f"The question is over the limit of {voxtral.QUESTION_CHARACTERS} characters; shorten it."
        )
    if len(paths) != 1:
        raise Refused(f"A question is about one recording, and there are {len(paths)}; give exactly one.")
    return Question(recording(paths[0], lineup.settings, options.track), text, model)
