"""A clip gives way between its steps, on the real LingBot server, and comes out the same."""

import numpy as np
import pytest
from PIL import Image

from backend.jobs.job import State
from backend.studio import LOCAL
from tests.support.visual import circle, files_of, make, showing, steps_taken, submit, watch
from tests.vllm.studio.conftest import one_step_a_slice

CLIP = {"size": "96x64", "num_frames": 9, "steps": 6, "seed": 3}


@pytest.mark.parametrize("quality", ["final", "fast"])
def test_slices_give_the_frames_of_an_unbroken_run(vllm_studio, tmp_path, quality):
    def clip_and_image():
        (clip,) = make(
            vllm_studio, references=[circle(tmp_path / "a.png", (96, 64))], quality=quality, **CLIP
        )
        (image,) = make(vllm_studio, "image", size="64x64", steps=6, seed=3, quality=quality)
        return np.array(watch(clip).frames).tobytes(), Image.open(image).tobytes()

    def kept_slices():
        return set(vllm_studio.settings.data_dir.glob("visitors/*/jobs/*/turns/*.safetensors"))

    of_cancelled_jobs = kept_slices()
    with steps_taken() as unbroken:
        whole = clip_and_image()
    with one_step_a_slice(vllm_studio), steps_taken() as sliced:
        assert clip_and_image() == whole
    assert len(sliced) > len(unbroken)
    assert kept_slices() == of_cancelled_jobs


def test_an_image_is_made_between_a_clips_steps_and_a_stopped_clip_goes_on_from_them(vllm_studio):
    with one_step_a_slice(vllm_studio):
        clip = submit(vllm_studio, **CLIP | {"steps": 200})
        showing(vllm_studio, clip, "Step 3 of 200")
        assert make(vllm_studio, "image", size="32x32", steps=1)
        assert vllm_studio.cancel(clip.id, LOCAL).state is State.CANCELLING
        vllm_studio.wait(clip.id, LOCAL)
    with steps_taken() as taken:
        assert files_of(vllm_studio, vllm_studio.rerun(clip.id, LOCAL))
    assert taken[0][0] >= 2
