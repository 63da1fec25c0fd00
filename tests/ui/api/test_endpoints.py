"""Each tab's endpoint, through gradio_client."""

from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from tests.support.app import eventually
from tests.support.program import EMBEDDING, LOGIN, WORDS
from tests.support.speech import faults
from tests.support.visual import watch

HELD = {"text": "These words come later.", "settings": {"speaker_embedding": EMBEDDING}, "api_name": "/speak"}


def test_there_is_one_described_endpoint_for_each_tab_and_no_other(app):
    endpoints = Client(app.url, verbose=False).view_api(return_format="dict")["named_endpoints"]

    assert list(endpoints) == ["/video", "/image", "/speak", "/transcribe", "/make"]
    assert all(endpoint["description"] for endpoint in endpoints.values())


def test_speech_is_made_and_heard_again_without_a_login(app, tmp_path):
    client = Client(app.url, download_files=tmp_path, verbose=False)
    cast = {"Ann": "en_US-ljspeech-medium", "Joe": "en_US-john-medium"}

    spoken = client.predict(f"Ann: {WORDS}\nJoe: It was.", settings={"cast": cast}, api_name="/speak")
    heard = client.predict(handle_file(spoken["files"][0]), language="en", api_name="/transcribe")

    assert faults(f"{WORDS} It was.", heard["text"]) == []
    assert "Ann" not in heard["text"]
    assert any("-->" in Path(file).read_text() for file in heard["files"] if file.endswith(".srt"))


def test_an_image_becomes_a_video_with_a_user_and_password(hosted, tmp_path):
    client = Client(hosted.url, auth=LOGIN, download_files=tmp_path, verbose=False)

    (image,) = client.predict("A fox", {"size": "64x48", "steps": 1}, api_name="/image")["files"]
    settings = {"pan_zoom": "pan left", "size": "64x48", "num_frames": 6}
    (video,) = client.predict("", handle_file(image), settings, api_name="/video")["files"]

    assert Image.open(image).size == watch(Path(video)).size == (64, 48)


def test_a_stranger_is_kept_out(hosted):
    with pytest.raises(Exception, match="credentials"):
        Client(hosted.url, verbose=False)


def test_a_clip_is_cloned_and_the_result_is_its_owners_alone(
    hosted, ada, bob, remote_ming, clip, jobs_on_disk
):
    client = Client(hosted.url, headers=ada.headers, download_files=False, verbose=False)
    settings = {"ref_text": WORDS, "check": False}

    path = client.predict("Hello there, you.", "", handle_file(clip), settings, api_name="/speak")["files"][0]

    assert remote_ming.asked[0]["ref_text"] == WORDS
    assert ada.http.get(f"/gradio_api/file={path['path']}").content.startswith(b"RIFF")
    assert bob.http.get(f"/gradio_api/file={path['path']}").status_code == 403
    assert bob.http.post("/gradio_api/call/transcribe", json={"data": [path, "", None]}).status_code == 403
    assert jobs_on_disk(ada) == []


def test_a_refusal_reaches_the_caller(ada, clip, tmp_path):
    client = ada.gradio(tmp_path)
    for name, arguments, cause in [
        ("/image", ("A fox", {"steps": 11}), "allows at most 10"),
        ("/image", ("A fox", "small"), "not a dictionary"),
        ("/image", ("A fox", {"model": "some/download"}), "not on this server"),
        ("/video", ("A fox",), "needs an NVIDIA GPU"),
        ("/speak", (5,), "text cannot be 5"),
        ("/transcribe", (str(clip),), "not an upload"),
    ]:
        with pytest.raises(AppError, match=cause):
            client.predict(*arguments, api_name=name)


def test_a_cancel_ends_the_job(ada, remote_ming, tmp_path, jobs_on_disk):
    client = ada.gradio(tmp_path)
    job = client.submit(**HELD)
    eventually(lambda: remote_ming.asked and job.outputs())

    assert job.outputs()[-1]["status"]
    job.cancel()
    eventually(lambda: not jobs_on_disk(ada))


def test_hanging_up_ends_the_job(ada, remote_ming, jobs_on_disk):
    (index,) = (e["id"] for e in ada.http.get("/config").json()["dependencies"] if e["api_name"] == "speak")
    call = {"fn_index": index, "session_hash": "leaving", "data": [HELD["text"], "", None, HELD["settings"]]}
    ada.http.post("/gradio_api/queue/join", json=call).raise_for_status()

    with ada.http.stream("GET", "/gradio_api/queue/data", params={"session_hash": "leaving"}):
        eventually(lambda: remote_ming.asked)

    eventually(lambda: not jobs_on_disk(ada))
