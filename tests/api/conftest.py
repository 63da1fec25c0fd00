"""One app that asks for a login. It has real Piper and Whisper, a tiny painter, and a stand-in for Ming."""

import threading
from types import SimpleNamespace

import pytest

from backend.catalog.lineup import Lineup
from backend.settings import Settings
from tests.api.support import LOGIN, WORDS, Program
from tests.speech.scripted import scripted_speaker
from tests.support.app import serving
from tests.visual.making import circle


@pytest.fixture(scope="session")
def clip(say):
    return say(WORDS)


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    return circle(tmp_path_factory.mktemp("photo") / "photo.png", (160, 120))


@pytest.fixture
def on_gpu(tmp_path):
    """For normalizing alone."""
    return Lineup(Settings(data_dir=tmp_path, prompt_embeds=True), has_vllm=True)


@pytest.fixture(scope="package")
def stand_in(clip):
    """It says the clip, fails at the word "broken", and holds the word "later" back until `.go` is set."""
    ming = SimpleNamespace(asked=[], go=threading.Event())

    def answer(body):
        ming.asked.append(body)
        if "later" in body["input"]:
            ming.go.wait(60)
        return None if "broken" in body["input"] else clip.read_bytes()

    with scripted_speaker(answer) as ming.url:
        yield ming


@pytest.fixture
def ming(stand_in):
    stand_in.asked.clear()
    stand_in.go.clear()
    yield stand_in
    stand_in.go.set()


@pytest.fixture(scope="package")
def hosted(tmp_path_factory, stand_in, tiny_painter):
    folder = tmp_path_factory.mktemp("hosted")
    variables = {
        "QUARTET_IMAGE_MODEL": tiny_painter,
        "QUARTET_CLONE_URL": stand_in.url,
        "QUARTET_CLONE_MODEL": str(folder / "ming"),
        "QUARTET_MAX_PENDING": "4",
        "QUARTET_MAX_UPLOAD_GB": "0.005",
        "QUARTET_MAX_STEPS": "10",
    }
    with serving(folder / "data", "--auth", ":".join(LOGIN), **variables) as app:
        yield app


@pytest.fixture
def ada(hosted):
    """A new visitor in each test."""
    return Program.logged_in(hosted.url)


@pytest.fixture
def bob(hosted):
    return Program.logged_in(hosted.url)


@pytest.fixture
def jobs_on_disk(hosted):
    return lambda program: list(hosted.data_dir.glob(f"visitors/{program.key.partition('.')[0]}/jobs/*"))
