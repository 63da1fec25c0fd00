"""The space command. tests/install replays what it writes."""

from types import SimpleNamespace
from unittest import mock

import pytest
from huggingface_hub import HfApi, SpaceCard

from backend.errors import Refused
from ui.cli import space
from ui.cli.space import space as command


@pytest.mark.parametrize("sdk", list(space.Sdk))
def test_only_the_docker_variant_holds_vllm(sdk, tmp_path):
    space.assemble(sdk, tmp_path)
    card = SpaceCard.load(tmp_path / "README.md").data
    assert card.sdk == sdk
    assert len(card["short_description"]) <= 60
    assert ("vllm==" in (tmp_path / "requirements.txt").read_text()) == (sdk == "docker")
    assert (tmp_path / "Dockerfile").exists() == (sdk == "docker")
    assert not list(tmp_path.rglob("*.pyc"))


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(Refused, match="not empty"):
        space.assemble(space.Sdk.DOCKER, tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_the_upload_is_the_assembled_folder_and_needs_a_login(monkeypatch):
    hub, sent = mock.create_autospec(HfApi), []
    hub().create_repo.return_value = SimpleNamespace(repo_id="host/quartet")
    hub().upload_folder.side_effect = lambda folder_path, **_: sent.extend(folder_path.iterdir())
    monkeypatch.setattr(space, "HfApi", hub)
    monkeypatch.setattr(space, "get_token", lambda: None)
    with pytest.raises(Refused, match="hf auth login"):
        command(space.Sdk.DOCKER, repo="host/quartet")

    monkeypatch.setattr(space, "get_token", lambda: "token")
    command(space.Sdk.DOCKER, repo="host/quartet")
    assert hub().create_repo.call_args.kwargs["space_sdk"] == "docker"
    assert {"Dockerfile", "README.md", "app.py", "backend"} <= {path.name for path in sent}
