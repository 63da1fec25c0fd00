"""/v1/images/generations and /v1/videos, through the stock openai client."""

import base64

import openai
import pytest

from tests.support.app import eventually
from tests.support.program import data_url, picture
from tests.support.visual import watch

pytestmark = pytest.mark.filterwarnings("ignore:The Sora API:DeprecationWarning")

PAN = {"pan_zoom": "zoom in", "fps": 8}


def paint(program, size="64x48", extra_body=None, **options):
    more = {"num_inference_steps": 1, **(extra_body or {})}
    return program.openai.images.generate(prompt="A fox", size=size, extra_body=more, **options)


def pan(program, reference, **more):
    create = program.openai.videos.create
    return create(prompt="", input_reference=reference, size="160x120", seconds="1", extra_body=PAN | more)


def test_images_have_their_size_and_a_seed_makes_one_again(ada, jobs_on_disk):
    two = paint(ada, model="dall-e-3", n=2, quality="hd", extra_body={"seed": 7})
    (again,) = paint(ada, extra_body={"seed": 8}).data

    first, second, third = (picture(base64.b64decode(image.b64_json)) for image in (*two.data, again))
    assert (first.size, two.size, first.info["Comment"]) == ((64, 48), "64x48", "AI-generated")
    assert first.tobytes() != second.tobytes() == third.tobytes()
    assert jobs_on_disk(ada) == []


def test_an_images_url_opens_for_its_owner_alone(ada, bob):
    (image,) = paint(ada, response_format="url").data

    assert picture(ada.http.get(image.url).content).size == (64, 48)
    assert bob.http.get(image.url).status_code == 404


def test_an_image_keeps_the_rules_and_limits_of_the_page(ada):
    for given, cause in [
        ({"size": "100x100"}, "try 96x96"),
        ({"n": 5}, "variations cannot be 5"),
        ({"extra_body": {"num_inference_steps": 11}}, "allows at most 10"),
        ({"extra_body": {"negative_prompt": "blur"}}, "takes no negative prompt"),
        ({"extra_body": {"lora": {"name": "x", "path": "/etc"}}}, "lora cannot be"),
        ({"extra_body": {"layers": 2}}, "'layers' is unknown"),
        ({"extra_body": {"output": "video"}}, "given twice"),
        ({"background": "transparent"}, "background cannot be"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            paint(ada, **given)


def test_a_video_is_polled_fetched_and_deleted_by_its_owner_alone(ada, bob, photo, tmp_path, jobs_on_disk):
    videos = ada.openai.videos
    video = videos.poll(pan(ada, photo).id, poll_interval_ms=50)
    videos.download_content(video.id).write_to_file(tmp_path / "video.mp4")

    clip = watch(tmp_path / "video.mp4")
    assert (video.status, video.progress, video.size, video.seconds) == ("completed", 100, "160x120", "1")
    assert (clip.size, len(clip.frames), clip.plays_on_iphone) == ((160, 120), 8, True)
    assert list(bob.openai.videos.list()) == []
    for act in ("retrieve", "download_content", "delete"):
        with pytest.raises(openai.NotFoundError):
            getattr(bob.openai.videos, act)(video.id)
    assert videos.delete(video.id).deleted
    assert jobs_on_disk(ada) == []
    with pytest.raises(openai.NotFoundError):
        videos.retrieve(video.id)


def test_a_picture_may_come_as_a_data_url_and_videos_are_listed_in_pages(ada, photo):
    address = {"image_url": data_url(photo)}
    as_json = ada.http.post("/v1/videos", json={"input_reference": address, "size": "32x32", **PAN}).json()
    form = {"input_reference[image_url]": data_url(photo), "size": "32x32", **PAN}
    ids = [as_json["id"], ada.http.post("/v1/videos", data=form).json()["id"], pan(ada, photo).id]

    assert [video.id for video in ada.openai.videos.list(limit=2, order="asc")] == ids
    eventually(lambda: {video.status for video in ada.openai.videos.list()} == {"completed"})


def test_generated_video_without_a_gpu_says_what_to_do(ada):
    with pytest.raises(openai.BadRequestError, match="QUARTET_VIDEO_URL"):
        ada.openai.videos.create(model="sora-2", prompt="A fox")
