"""Replays each Space's install and start with a Space's variables, but on loopback and with no container."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from huggingface_hub import SpaceCard

from tests.install.conftest import UV, check
from tests.support.app import serving
from ui.cli.space import Sdk, assemble

SPACE = {
    "SYSTEM": "spaces",
    "SPACE_ID": "host/quartet",
    "SPACE_HOST": "host-quartet.localhost",
    "ACCELERATOR": "none",
    "QUARTET_HOST": "127.0.0.1",
}


def check_public_and_speaking(app):
    client = app.client()
    assert "This is a public studio" in client.get("/config").text
    asked = {"model": "tts-1", "voice": "alloy", "input": "Hello.", "response_format": "wav"}
    assert client.post("/v1/audio/speech", json=asked).content.startswith(b"RIFF")


def test_the_gradio_variant(python, tmp_path):
    space = tmp_path / "space"
    assemble(Sdk.GRADIO, space)
    card = SpaceCard.load(space / "README.md").data
    # The Hub installs this file alone, before it copies the rest, and adds its own packages.
    wanted = shutil.copy(space / "requirements.txt", tmp_path)
    check(UV, "pip", "install", "--python", python, "-r", wanted, f"gradio[oauth,mcp]=={card.sdk_version}")
    with serving(tmp_path / "data", command=[python, card.app_file], cwd=space, **SPACE) as app:
        check_public_and_speaking(app)


def test_the_docker_variant(tmp_path):
    space, home = tmp_path / "space", tmp_path / "home"
    assemble(Sdk.DOCKER, space)
    text = (space / "Dockerfile").read_text().replace("\\\n", " ").replace("/home/user", str(home))
    # Both only trade the build's time for the image's size and its first start.
    text = text.replace(" --no-cache ", " ").replace(" --compile-bytecode ", " ")
    steps = [line.split(maxsplit=1) for line in text.splitlines() if line and not line.startswith("#")]
    kinds = [kind for kind, _ in steps]
    assert dict(steps)["USER"] == "user"
    assert dict(steps)["EXPOSE"] == str(SpaceCard.load(space / "README.md").data.app_port) == "7860"

    folder, variables = Path(dict(steps)["WORKDIR"]), {}
    folder.mkdir(parents=True)
    path = f"{Path(sys.executable).resolve().parent}:{os.environ['PATH']}"
    for kind, rest in steps[kinds.index("USER") :]:
        if kind == "RUN":
            check("sh", "-c", rest, cwd=folder, env=os.environ | {"PATH": path})
        elif kind == "COPY":
            check("cp", "-r", rest.split()[-2], folder, cwd=space)
        elif kind == "ENV":
            variables |= dict(pair.split("=", 1) for pair in shlex.split(rest))

    command = json.loads(dict(steps)["CMD"])
    check(command[0], "-c", "import importlib.metadata as found; found.version('vllm-omni')")
    with serving(tmp_path / "data", command=command, cwd=folder, **variables | SPACE) as app:
        check_public_and_speaking(app)
    assert (home / "stored" / "data" / "jobs.sqlite").exists()
