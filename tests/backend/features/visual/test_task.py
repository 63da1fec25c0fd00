"""What is asked of a server that we did not start. tests/vllm has slices on our own."""

import json

import pytest

from backend.errors import Refused
from backend.models.registry import Registry
from backend.settings import Settings
from backend.studio import Studio
from tests.support.visual import DIFFUSERS, ask_for, make
from tests.support.vllm_stand_in import stand_in


def test_a_server_at_a_url_takes_whole_clips_and_no_path_of_ours(tmp_path):
    with stand_in() as server, Studio(Settings(data_dir=tmp_path, video={"url": server.url})) as studio:
        make(studio, size="64x32", num_frames=5)
        make(studio, "image", size="64x32")
    made = [body for path, body in server.asked if path in ("/v1/videos", "/v1/images/generations")]
    assert len(made) == 2
    assert not any(b"extra_params" in body for body in made)
    assert json.loads(made[1])["size"] == "64x32"


def test_fast_is_never_the_default_says_that_it_is_unmeasured_and_needs_our_pipeline():
    usual, fast = ask_for(), ask_for(quality="fast")
    assert (usual.call(1).extra_params, fast.call(1).extra_params) == (None, {"fast": True})
    assert (fast.size, fast.steps) == (usual.size, usual.steps)
    assert "quality has not been measured" in fast.notes[0]
    stock = Registry(Settings(stock_pipeline=True), has_vllm=True).video()
    remote = Registry(Settings(video={"url": "http://127.0.0.1:1"}), has_vllm=True).video()
    assert "stock" in stock.family.plugin[1] and not stock.family.slices
    for model in (stock, remote, DIFFUSERS):
        with pytest.raises(Refused, match="has no fast quality"):
            ask_for("image", model, quality="fast")
