"""Our own fields in a request's `extra_params`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, StrictBool, ValidationError
from vllm_omni.errors import OmniClientError

# These stock fields change the frames, so ignoring them would be a wrong answer.
_UNSUPPORTED = ("t_thresh", "null_cond_clone_zero")


def _state_path(path: Path) -> Path:
    if not path.is_absolute() or path.suffix != ".safetensors":
        raise ValueError("must be an absolute path that ends in .safetensors")
    return path


StatePath = Annotated[Path, AfterValidator(_state_path)]


class Slice(BaseModel, frozen=True, extra="forbid"):
    save: StatePath
    resume: StatePath | None = None
    seconds: float | None = Field(None, ge=0)
    steps: int | None = Field(None, ge=1)

    def is_over(self, steps: int, seconds: float, step_seconds: float) -> bool:
        """A slice ends at the step that is nearest to its time."""
        if self.steps is not None and steps >= self.steps:
            return True
        return self.seconds is not None and seconds + step_seconds / 2 >= self.seconds


class Options(BaseModel, frozen=True):
    slice: Slice | None = None
    fast: StrictBool = False


def read_options(extra: Mapping[str, Any]) -> Options:
    for name in _UNSUPPORTED:
        if extra.get(name):
            raise OmniClientError(f"{name} is not supported.")
    try:
        return Options.model_validate(extra)
    except ValidationError as error:
        first = error.errors()[0]
        raise OmniClientError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
