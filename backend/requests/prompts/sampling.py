"""The `sampling_params` that vLLM's routes take for a model that writes text."""

from pydantic import Field

from backend.requests.prompts.fields import Fields


class Sampling(Fields):
    """Those of its transcription route."""

    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    top_k: int | None = Field(None, ge=-1, lt=2**31)
    min_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = Field(None, ge=0, lt=2**63)
    max_tokens: int | None = Field(None, ge=1, lt=2**31)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    repetition_penalty: float | None = Field(None, ge=0.1, le=10)


class AnswerSampling(Sampling):
    """Those of its chat and completion routes."""

    min_tokens: int | None = Field(None, ge=0, lt=2**31)
    stop: str | list[str] | None = Field(None, description="give a string or a list of strings")
    ignore_eos: bool | None = None
