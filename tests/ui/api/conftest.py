"""One app that asks for a login. It has real Piper and Whisper, a tiny painter, and a stand-in for Ming."""

import pytest

from tests.support.app import serving
from tests.support.program import LOGIN, WORDS, Program


@pytest.fixture(scope="session")
def clip(say):
    return say(WORDS)


@pytest.fixture(scope="session")
def hosted(tmp_path_factory, stand_in, tiny_diffusers):
    folder = tmp_path_factory.mktemp("hosted")
    variables = {
        "QUARTET_IMAGE_MODEL": tiny_diffusers,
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
