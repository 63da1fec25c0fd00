"""A vLLM-Omni plug-in. It runs inside `vllm serve`, and imports nothing from Quartet."""


def register() -> None:
    """Every vLLM-Omni process calls this, so the pipeline is named here and imported only when served."""
    from vllm_omni.diffusion.registry import register_diffusion_model

    register_diffusion_model("LingBotVideoPipeline", f"{__name__}.pipeline", "Pipeline")
