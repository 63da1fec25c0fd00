"""Plug-ins that run inside `vllm serve`, and import nothing from Quartet.

Every vLLM process calls these, so each class is only named here, and imported when it is served.
"""


def register_lingbot() -> None:
    from vllm_omni.diffusion.registry import register_diffusion_model

    register_diffusion_model("LingBotVideoPipeline", f"{__name__}.lingbot", "Pipeline")


def register_whisper() -> None:
    from vllm import ModelRegistry

    ModelRegistry.register_model("WhisperForConditionalGeneration", f"{__name__}.whisper:Whisper")
