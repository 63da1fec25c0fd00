"""What this machine has. Asks the driver, so nothing here imports torch."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pynvml

GIB = 2**30
CUDA_NEEDED = 13  # what the vLLM wheel is built for
CAPABILITY_NEEDED = (7, 5)  # CUDA 13 dropped older cards


@dataclass(frozen=True)
class Gpu:
    name: str
    uuid: str
    gib: float
    driver: str
    cuda: int  # the newest major version that the driver runs
    capability: tuple[int, int]

    @property
    def obstacle(self) -> str | None:
        """Why vLLM cannot run on it."""
        if sys.platform != "linux":
            return "vLLM needs Linux"
        if self.capability < CAPABILITY_NEEDED:
            return f"the card is too old for CUDA {CUDA_NEEDED}"
        if self.cuda < CUDA_NEEDED:
            return (
                f"driver {self.driver} runs CUDA {self.cuda} and vLLM needs {CUDA_NEEDED}; update the driver"
            )
        return None


@dataclass(frozen=True)
class Hardware:
    cores: int
    host_gib: float
    gpu: Gpu | None

    @property
    def usable_gpu(self) -> Gpu | None:
        return self.gpu if self.gpu and not self.gpu.obstacle else None


def detect() -> Hardware:
    return Hardware(os.cpu_count() or 1, _host_bytes() / GIB, _first_visible_gpu())


def free_gib(gpu: Gpu) -> float:
    return float(pynvml.nvmlDeviceGetMemoryInfo(pynvml.nvmlDeviceGetHandleByUUID(gpu.uuid)).free / GIB)


def _host_bytes() -> int:
    total = psutil.virtual_memory().total
    # A container sees its host's memory, but is killed at its own limit.
    with suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def _first_visible_gpu() -> Gpu | None:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0].strip()
    if visible in ("", "-1"):
        return None
    try:
        pynvml.nvmlInit()
        if visible.isdigit():
            card = pynvml.nvmlDeviceGetHandleByIndex(int(visible))
        else:
            card = pynvml.nvmlDeviceGetHandleByUUID(visible)
        return Gpu(
            name=pynvml.nvmlDeviceGetName(card),
            uuid=pynvml.nvmlDeviceGetUUID(card),
            gib=pynvml.nvmlDeviceGetMemoryInfo(card).total / GIB,
            driver=pynvml.nvmlSystemGetDriverVersion(),
            cuda=pynvml.nvmlSystemGetCudaDriverVersion() // 1000,
            capability=tuple(pynvml.nvmlDeviceGetCudaComputeCapability(card)),
        )
    except pynvml.NVMLError:
        return None


if __name__ == "__main__":
    # ./run asks this before it installs 9 GB of vLLM.
    sys.exit(0 if detect().usable_gpu else 1)
