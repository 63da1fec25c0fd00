import pytest

from backend.settings import Settings
from backend.studio import Studio
from tests.support import scripted


@pytest.fixture
def open_studio(tmp_path):
    return lambda **settings: Studio(Settings(data_dir=tmp_path / "data", **settings), scripted.TASKS)


@pytest.fixture
def studio(open_studio):
    """A studio of its own, for scripted jobs."""
    with open_studio() as studio:
        yield studio


@pytest.fixture
def model(tmp_path):
    return scripted.scripted_model(tmp_path / "model")
