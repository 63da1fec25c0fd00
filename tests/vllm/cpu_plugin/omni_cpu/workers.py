"""vLLM's CPU worker driving vLLM-Omni's own model runners (needed for Ming, not for diffusion)."""

from vllm.v1.worker.cpu_worker import CPUWorker  # first: installs vLLM's CUDA stand-ins

# isort: split
from vllm.v1.worker.cpu_model_runner import CPUModelRunner
from vllm_omni.worker.gpu_ar_model_runner import GPUARModelRunner
from vllm_omni.worker.gpu_generation_model_runner import GPUGenerationModelRunner
from vllm_omni.worker.mixins import OmniWorkerMixin


class ARRunner(GPUARModelRunner, CPUModelRunner):
    pass


class GenerationRunner(GPUGenerationModelRunner, CPUModelRunner):
    pass


class _Worker(OmniWorkerMixin, CPUWorker):
    def init_device(self):
        self.use_v2_model_runner = False
        self.vllm_config.compilation_config.max_cudagraph_capture_size = 0  # Qwen3-TTS compares with it
        super().init_device()
        self.model_runner = self.model_runner_cls(self.vllm_config, self.device)


class ARWorker(_Worker):
    model_runner_cls = ARRunner


class GenerationWorker(_Worker):
    model_runner_cls = GenerationRunner
