"""Tiny checkpoints with random weights, kept beside the converted models until their builder changes."""

import hashlib
import shutil
import subprocess
import sys

from filelock import FileLock

from backend.settings import Settings
from tests.support.app import ROOT


def built_by(module):
    """In a process of its own, to keep torch out of this one."""
    source = ROOT / module.replace(".", "/")
    files = [ROOT / "requirements.txt", *(sorted(source.glob("*.py")) or [source.with_suffix(".py")])]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    folder = Settings().cache_dir / "tests" / f"{source.name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            subprocess.run([sys.executable, "-m", module, folder], cwd=ROOT, check=True)
            done.touch()
    return folder
