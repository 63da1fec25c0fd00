"""Test-only CPU platform for vLLM-Omni. Inactive unless VLLM_TARGET_DEVICE=cpu."""

import os


def detect():
    return "omni_cpu.platform.CpuOmniPlatform" if os.environ.get("VLLM_TARGET_DEVICE") == "cpu" else None
