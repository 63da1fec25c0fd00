"""The real LingBot server with our extension. Its tiny checkpoint paints noise."""

import json

import pytest
from PIL import Image

from backend.features.visual import expansion, parameters
from backend.jobs.job import State
from backend.media import provenance
from backend.studio import LOCAL
from tests.support.visual import (
    ask_for,
    check_cancel_within_two_steps,
    circle,
    make,
    steps_taken,
    submit,
    watch,
)


def test_an_image_has_its_size_and_its_seed_decides_it(vllm_studio):
    first, second = make(vllm_studio, "image", size="96x64", steps=2, seed=7, variations=2)
    (again,) = make(vllm_studio, **parameters.options_in(second).model_dump(exclude_none=True))

    assert Image.open(first).size == (96, 64)
    assert Image.open(first).tobytes() != Image.open(second).tobytes() == Image.open(again).tobytes()
    assert provenance.read(first).label == "AI-generated"


def test_a_video_has_its_size_length_and_rate_and_is_removed_from_the_server(vllm_studio):
    with steps_taken() as taken:
        (path,) = make(vllm_studio, size="96x64", seconds=1, fps=8, steps=3, seed=2**63 - 1)

    clip = watch(path)
    assert (clip.size, len(clip.frames), clip.fps, clip.plays_on_iphone) == ((96, 64), 9, 8, True)
    assert taken == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert provenance.read(path).label == "AI-generated"
    stored = vllm_studio.settings.data_dir / "vllm" / "videos"
    assert stored.is_dir()
    assert not list(stored.iterdir())


def test_a_portrait_photo_starts_a_portrait_video_that_can_be_extended(vllm_studio, tmp_path):
    photo = circle(tmp_path / "phone.jpg")
    values = {"prompt": "A ball <|image_pad|> rolls", "num_frames": 5, "steps": 1}
    (path,) = make(vllm_studio, references=[photo], quality="draft", fps=12, **values)
    (longer,) = make(vllm_studio, extends=path, **values)

    clip, joined = watch(path), watch(longer)
    assert (clip.size, len(clip.frames), clip.fps) == ((192, 320), 5, 12)
    assert (joined.size, len(joined.frames), joined.fps, joined.plays_on_iphone) == ((192, 320), 9, 12, True)


def test_a_structured_prompt_sets_the_size_and_length(vllm_studio):
    prompt = json.dumps(
        {"caption": {"comprehensive_description": "狐"}, "size": "48x80", "duration": 1, "fps": 4}
    )
    clip = watch(make(vllm_studio, prompt=prompt, steps=1)[0])
    assert (clip.size, len(clip.frames), clip.fps) == ((48, 80), 5, 4)


@pytest.mark.parametrize(
    ("output", "values"), [("video", {"size": "320x192", "num_frames": 33}), ("image", {"size": "832x832"})]
)
def test_steps_are_shown_and_a_cancel_frees_the_model_within_two(vllm_studio, output, values):
    check_cancel_within_two_steps(vllm_studio, output, steps=200, **values)
    assert not list((vllm_studio.settings.data_dir / "vllm" / "videos").glob("*"))


def test_cancelling_a_waiting_job_leaves_the_running_one_alone(vllm_studio):
    running, waiting = (submit(vllm_studio, size="96x64", num_frames=9, steps=30) for _ in range(2))
    vllm_studio.cancel(waiting.id, LOCAL)
    assert vllm_studio.wait(waiting.id, LOCAL).state is State.CANCELLED
    assert vllm_studio.wait(running.id, LOCAL).state is State.DONE


@pytest.mark.parametrize("output", ["image", "video"])
def test_voxtral_takes_the_captions_schema(vllm_studio, output):
    """Random weights may never close a string, but a schema that it could not compile fails otherwise."""
    request = expansion.normalize(ask_for(output), vllm_studio.registry.chat())
    job = vllm_studio.wait(vllm_studio.submit(request, LOCAL).id, LOCAL)
    assert job.state is State.DONE or "cut off" in job.error
