"""Whisper, given its hint as it was trained to take one."""

from typing import Any

from vllm.model_executor.models.whisper import WhisperForConditionalGeneration


class Whisper(WhisperForConditionalGeneration):  # type: ignore[misc]  # vLLM is not type-checked
    @classmethod
    def get_generation_prompt(cls, stt_params: Any) -> Any:
        prompt = super().get_generation_prompt(stt_params)
        decoder = prompt["decoder_prompt"]
        # vLLM opens a hint with <|prev|>, which Whisper reads as text, and may then lose every word.
        decoder["prompt"] = decoder["prompt"].replace("<|prev|>", "<|startofprev|> ", 1)
        return prompt
