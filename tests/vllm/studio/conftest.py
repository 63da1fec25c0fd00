from unittest import mock

import pytest

from backend.settings import Settings
from backend.studio import Studio


@pytest.fixture(scope="package")
def vllm_studio(tmp_path_factory, vllm_variables):
    """For this folder alone: two sets of servers do not fit in memory."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in vllm_variables.items():
            patch.setenv(name, value)
        settings = Settings(data_dir=tmp_path_factory.mktemp("vllm-studio"))
    with Studio(settings) as studio:
        yield studio


def one_step_a_slice(studio):
    return mock.patch.dict(vars(studio.settings), slice_seconds=1e-9)
