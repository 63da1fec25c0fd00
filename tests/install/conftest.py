"""Installs made afresh, outside the checkout. They take their packages from uv's cache."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

UV = Path(sys.executable).with_name("uv")


def check(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    os.sync()  # or a server's own writes would wait behind gigabytes of packages
    return done.stdout


@pytest.fixture
def python(tmp_path):
    """In an empty environment."""
    check(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv" / "bin" / "python"


@pytest.fixture(autouse=True)
def _keep_bytecode(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
