import subprocess
import sys

import pytest

from tests.support.app import ROOT


@pytest.fixture(scope="session")
def tiny_painter(tmp_path_factory):
    """Built in a process of its own, to keep torch out of this one."""
    folder = tmp_path_factory.mktemp("tiny-painter")
    subprocess.run([sys.executable, "-m", "tests.visual.tiny_pipeline", folder], cwd=ROOT, check=True)
    return str(folder)
