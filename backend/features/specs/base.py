"""What every job's definition has."""

from typing import Annotated, Any, ClassVar

from pydantic import WithJsonSchema

from backend.features.prompts.caller import Caller
from backend.features.prompts.fields import Fields
from backend.features.visual.options import Typed

_WAYS = "The id of an upload or of a result's file, or data:;name=NAME.EXT;base64,..."
File = Annotated[Any, WithJsonSchema({"type": "string", "format": "file", "description": _WAYS})]


class Spec(Fields):
    """Its docstring and its fields' are what programs and models read."""

    model_config = Fields.model_config | {"use_attribute_docstrings": True, "defer_build": True}

    job: ClassVar[str]
    example: ClassVar[dict[str, Any]]
    settings: ClassVar[type[Typed] | None] = None  # more fields, which a form has too and reads itself

    def request(self, caller: Caller) -> Any:
        raise NotImplementedError

    @classmethod
    def described(cls) -> dict[str, Any]:
        """Its JSON Schema, without `job` and with no reference to resolve."""
        own = _inlined(cls.model_json_schema())
        more = _inlined(cls.settings.model_json_schema())["properties"] if cls.settings else {}
        more.pop("output", None)
        return own | {
            "properties": more | own["properties"],
            "additionalProperties": False,
            "examples": [cls.example],
        }

    @classmethod
    def _cure(cls, key: str) -> None:
        """Here a description says what a field is for."""


def _inlined(schema: dict[str, Any]) -> dict[str, Any]:
    definitions = schema.pop("$defs", {})

    def resolved(part: Any) -> Any:
        if isinstance(part, dict):
            whole = definitions[part["$ref"].rpartition("/")[2]] if "$ref" in part else part
            # A title only repeats its field's name.
            return {
                key: resolved(value)
                for key, value in whole.items()
                if not (key == "title" and isinstance(value, str))
            }
        return list(map(resolved, part)) if isinstance(part, list) else part

    return dict(resolved(schema))
