"""Whisper, given its hint as it was trained to take one. With vLLM's own framing it may lose every word."""

from typing import Any

from vllm.model_executor.models import whisper as stock
from vllm.multimodal import MULTIMODAL_REGISTRY


class Processor(stock.WhisperMultiModalProcessor):  # type: ignore[misc]  # vLLM is not type-checked
    skip_decoder_start_token = True  # every prompt has its own, and a hint must come before it


@MULTIMODAL_REGISTRY.register_processor(
    Processor, info=stock.WhisperProcessingInfo, dummy_inputs=stock.WhisperDummyInputsBuilder
)
class Whisper(stock.WhisperForConditionalGeneration):  # type: ignore[misc]
    @classmethod
    def get_generation_prompt(cls, stt_params: Any) -> Any:
        prompt = super().get_generation_prompt(stt_params)
        decoder = prompt["decoder_prompt"]
        # Whisper has no token <|prev|>, and reads it as text.
        decoder["prompt"] = decoder["prompt"].replace("<|prev|>", "<|startofprev|> ", 1)
        return prompt
