"""LingBot's pipeline, reporting each step and stopping at the next one when cancelled."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from vllm_omni.diffusion.cancellation import check_request_cancellation
from vllm_omni.diffusion.models.lingbot_video import pipeline_lingbot_video as stock

# The registry looks these up in the module that holds the pipeline.
get_lingbot_video_pre_process_func = stock.get_lingbot_video_pre_process_func
get_lingbot_video_post_process_func = stock.get_lingbot_video_post_process_func


class Pipeline(stock.LingBotVideoPipeline):  # type: ignore[misc]  # vLLM-Omni is not type-checked
    supports_request_cancellation = True
    dummy_run_num_frames = 0  # the stock warm-up renders 81 frames at 512x512

    def progress_bar(self, iterable: Collection[Any]) -> Iterator[Any]:
        """The denoising loop takes its timesteps through this."""
        for done, timestep in enumerate(iterable):
            _checkpoint(done, len(iterable))
            yield timestep
        _checkpoint(len(iterable), len(iterable))


def _checkpoint(done: int, steps: int) -> None:
    # The line that backend.engine.events reads.
    print(f"@quartet {json.dumps({'step': done, 'of': steps})}", flush=True)
    check_request_cancellation(synchronize=True)
