"""What a speaking model can do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Abilities:
    rate: int  # samples a second
    controls: tuple[str, ...] = ()  # the fields of a style that it follows
    longest_reference: float = 0  # seconds of a clip to clone
    reads_transcript: bool = False  # knowing the clip's words makes a closer clone
    takes_embedding: bool = False
    speaks_podcasts: bool = False  # several voices in one call
