"""Checks a JSON object against a model, and puts the first fault into a sentence."""

import re
import reprlib
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from backend.errors import Refused


class Fields(BaseModel):
    """A null is a field that was not given. An unknown field is refused, never dropped."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def read(cls, values: Mapping[str, Any], inside: str = "") -> Self:
        given = {name: value for name, value in values.items() if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = str(first["loc"][0])
            name = f"{inside}.{key[:40]}" if inside else key[:40]
            if first["type"] == "missing":
                raise Refused(f"{name} is missing; add it.") from error
            if first["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise Refused(f"{name} is not taken here; leave it out, or use one of {known}.") from error
            cure = cls._cure(key) or re.sub(r"^(Input|String|List)\b", "it", first["msg"])
            raise Refused(f"{name} cannot be {reprlib.repr(given.get(key))}; {cure}.") from error

    @classmethod
    def _cure(cls, key: str) -> str | None:
        """For a field with several forms, where pydantic would tell of the first alone."""
        field = cls.model_fields.get(key)
        return field.description if field else None
