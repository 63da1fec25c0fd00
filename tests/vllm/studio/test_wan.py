"""Wan 2.2 on the real server, with our plug-in. Its tiny checkpoint makes noise."""

import numpy as np
import pytest

from backend.features.visual import parameters
from tests.support.visual import check_cancel_within_two_steps, circle, make, steps_taken, watch

CLIP = {"size": "96x64", "num_frames": 8, "steps": 3, "seed": 1}


@pytest.fixture
def wan(checkpoints):
    return str(checkpoints / "wan")


def test_a_clip_has_its_size_length_and_steps_and_follows_its_picture(vllm_studio, wan, tmp_path):
    with steps_taken() as taken:
        (path,) = make(vllm_studio, model=wan, **CLIP)
    (again,) = make(vllm_studio, model=wan, **CLIP)
    (from_photo,) = make(vllm_studio, model=wan, references=[circle(tmp_path / "a.jpg", (90, 60))], **CLIP)
    clip = watch(path)
    assert (clip.size, len(clip.frames), clip.fps, clip.plays_on_iphone) == ((96, 64), 9, 24, True)
    assert taken == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert parameters.read(path).prompt == "A fox."
    assert np.array_equal(clip.frames, watch(again).frames)
    assert not np.array_equal(clip.frames, watch(from_photo).frames)


def test_steps_are_shown_and_a_cancel_frees_the_model_within_two(vllm_studio, wan):
    check_cancel_within_two_steps(vllm_studio, "video", steps=100, model=wan, size="640x640", num_frames=41)
