import pytest

from tests.support.app import serving


@pytest.fixture(scope="package")
def vllm_app(tmp_path_factory, vllm_variables):
    """A served page whose own engine starts each server on first use."""
    with serving(tmp_path_factory.mktemp("vllm-app") / "data", **vllm_variables) as app:
        yield app
