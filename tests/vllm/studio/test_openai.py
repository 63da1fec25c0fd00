"""The stock openai client and gradio_client, through the app, to the real LingBot server."""

import base64
from pathlib import Path

import pytest

from tests.support.program import Program, picture
from tests.support.visual import circle, watch

pytestmark = pytest.mark.filterwarnings("ignore:The Sora API:DeprecationWarning")

SMALL = {"num_inference_steps": 2, "fps": 8}


def test_an_image_is_generated(vllm_app):
    client = Program(vllm_app.url).openai
    more = {"num_inference_steps": 1, "negative_prompt": "blur", "guidance_scale": 2, "flow_shift": 2}

    reply = client.images.generate(model="gpt-image-1", prompt="A fox", size="96x64", extra_body=more)

    assert picture(base64.b64decode(reply.data[0].b64_json)).size == (96, 64)
    assert client.models.retrieve("lingbot").modalities == ["video", "image"]


def test_a_video_is_generated_from_a_picture(vllm_app, tmp_path):
    videos, photo = Program(vllm_app.url).openai.videos, circle(tmp_path / "photo.png", (160, 120))

    video = videos.create_and_poll(
        model="sora-2", prompt="A fox", input_reference=photo, size="96x64", seconds="1", extra_body=SMALL
    )
    videos.download_content(video.id).write_to_file(tmp_path / "video.mp4")

    clip = watch(tmp_path / "video.mp4")
    assert (video.status, video.model, video.prompt) == ("completed", "lingbot", "A fox")
    assert (clip.size, len(clip.frames), clip.fps) == ((96, 64), 9, 8)


def test_deleting_a_video_under_way_frees_the_model(vllm_app, tmp_path):
    program = Program(vllm_app.url)
    long = program.openai.videos.create(
        prompt="A fox", size="320x192", extra_body={"num_inference_steps": 200}
    )

    assert program.openai.videos.delete(long.id).deleted
    settings = {"size": "64x48", "num_frames": 5, "steps": 1}
    (video,) = program.gradio(tmp_path).predict("A fox", settings=settings, api_name="/video")["files"]
    assert len(watch(Path(video)).frames) == 5
