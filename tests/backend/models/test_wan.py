"""Wan's own sizes, lengths and prompts. tests/vllm runs it."""

import json

import pytest

from backend.errors import Refused
from backend.models import diffusers, lingbot
from backend.models.registry import Registry
from backend.models.wan import FAMILY
from backend.settings import Settings
from tests.support.visual import ask_for

GPU = Registry(Settings(video={"model": FAMILY.default}), has_vllm=True)
WAN = GPU.video()


def test_the_defaults_are_the_authors_and_the_prompt_is_plain():
    request = ask_for(model=WAN, camera="pan left")
    assert (request.size, request.num_frames, request.fps) == ((1280, 704), 121, 24)
    assert (request.steps, request.guidance, request.shift) == (50, 5, 5)
    assert request.prompt == "A fox. The camera pans smoothly to the left."
    assert "画作" in request.negative_prompt and "{" not in request.negative_prompt
    assert "画作" not in ask_for(model=WAN, style="watercolor").negative_prompt


def test_it_has_its_own_sizes():
    assert ask_for(model=WAN, ratio="9:16", seconds=2).size == (704, 1280)
    assert ask_for(model=WAN, quality="draft").size == (832, 480)
    with pytest.raises(Refused, match="not a multiple of 32; try 1280x736"):
        ask_for(model=WAN, size="1280x720")
    with pytest.raises(Refused, match="makes no 1080p; choose 480p or 720p"):
        ask_for(model=WAN, resolution="1080p")


def test_its_files_tell_it_from_other_wans(tmp_path):
    def video(**index):
        (tmp_path / "model_index.json").write_text(json.dumps({"_class_name": "WanPipeline", **index}))
        return GPU.video(str(tmp_path))

    assert video(expand_timesteps=True).required().family == FAMILY
    assert "a checkpoint of LingBot-Video or Wan 2.2" in video().obstacle


def test_images_go_to_another_model():
    remote = Registry(Settings(video={"model": FAMILY.default, "url": "http://127.0.0.1:1"}), has_vllm=False)
    assert (GPU.image().family, remote.image().family) == (lingbot.FAMILY, diffusers.FAMILY)
    assert "is a Wan 2.2 checkpoint" in GPU.image(FAMILY.default).obstacle
    # An old LingBot job must not send its captions to Wan's address.
    assert remote.video(lingbot.FAMILY.default).url is None
