"""What a tab's draft holds. Its fields are a stored format: give a new one a default, and rename none."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError

from backend.errors import Refused
from backend.jobs.job import Job
from backend.studio import Studio

Adopt = Callable[[Path], str]  # makes a job's file the draft's own, and gives its name there
Fields = dict[str, Any]

_WORD = re.compile(r"[\u3040-\u9fff]|\w+")


class Form(BaseModel, frozen=True):
    """Values as they were typed. They are checked when they become a request, so any of them can be saved."""

    STAYS: ClassVar[tuple[str, ...]] = ()  # fields that a new project leaves behind with the old one

    model: str = ""  # empty is the host's default

    @classmethod
    def read(cls, fields: Fields) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise Refused(
                f"The form's {error.errors()[0]['loc'][0]} cannot be read; reload the page."
            ) from error

    @classmethod
    def blank(cls, studio: Studio) -> Self:
        return cls()

    @classmethod
    def fields_of(cls, request: Any, adopt: Adopt) -> Fields:
        """For a version that has kept no draft, such as one from an older release."""
        return {}

    @property
    def title(self) -> str:
        return ""

    @property
    def fields(self) -> Fields:
        return self.model_dump(mode="json")

    def changed(self, fields: Fields) -> Self:
        return self.read(self.fields | fields)

    def essence(self) -> object:
        """What a version's downloads must match, or they are made again."""
        return self

    def continues(self, earlier: Self) -> bool:
        """Whether this is the next version of that, and not the start of something else."""
        return mostly_same_words(self.title, earlier.title)

    def harvest(self, job: Job, studio: Studio, adopt: Adopt) -> Fields:
        """What a job that was made from this form gives back to it, once it has ended."""
        return {}


def mostly_same_words(one: str, other: str) -> bool:
    fewer, more = sorted((set(_WORD.findall(text.casefold())) for text in (one, other)), key=len)
    return len(fewer & more) >= 0.6 * len(fewer)


def file_name(file: str) -> str:
    return file.partition("/")[2]
