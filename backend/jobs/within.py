"""Reaches the files and models inside any request, so that no request has to list them."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

Kind = TypeVar("Kind")


def replace_within(value: Any, kind: type[Kind], change: Callable[[Kind], Kind]) -> Any:
    """A copy with `change` applied to each `kind`, at any depth of dataclasses and tuples."""
    if isinstance(value, kind):
        return change(value)
    if type(value) is tuple:
        return tuple(replace_within(item, kind, change) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        changed = {name: replace_within(getattr(value, name), kind, change) for name in names}
        return dataclasses.replace(value, **changed)
    return value
