"""Wan's pipeline, reporting each step and stopping at the next one when cancelled. Runs in `vllm serve`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vllm_omni.diffusion.models.wan2_2 import pipeline_wan2_2 as stock

from backend.engine.plugins import report_step

# The registry looks these up in the module that holds the pipeline.
get_wan22_pre_process_func = stock.get_wan22_pre_process_func
get_wan22_post_process_func = stock.get_wan22_post_process_func


@dataclass
class _Progress:
    steps: int
    done: int = 0

    def update(self) -> None:
        self.done += 1
        report_step(self.done, self.steps)


class Pipeline(stock.Wan22Pipeline):  # type: ignore[misc]  # vLLM-Omni is not type-checked
    supports_request_cancellation = True
    dummy_run_num_frames = 0  # no warm-up, which would compile for a size that nobody asks for

    @contextmanager
    def progress_bar(self, total: int) -> Iterator[_Progress]:
        """The denoising loop updates this after each step."""
        report_step(0, total)
        yield _Progress(total)
