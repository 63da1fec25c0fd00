"""The tests' costly inputs, kept beside the converted models until their maker or the pins change."""

import functools
import hashlib
import shutil
import subprocess
import sys
import wave
from pathlib import Path

from filelock import FileLock

from backend.engine import weights
from backend.models.registry import Registry
from backend.settings import Settings
from tests.support.app import ROOT


def built_by(module):
    """The folder of a tiny checkpoint. It is built in a process of its own, to keep torch out of this one."""
    source = ROOT / module.replace(".", "/")
    files = sorted(source.glob("*.py")) or [source.with_suffix(".py")]

    def build(folder):
        subprocess.run([sys.executable, "-m", module, folder], cwd=ROOT, check=True)

    return _kept(source.name, b"".join(file.read_bytes() for file in files), build)


def said_by(voice, text):
    """A WAV file of the Piper library reading the text, without its noise."""

    def speak(folder):
        from piper import SynthesisConfig

        with wave.open(str(folder / "said.wav"), "wb") as file:
            _piper(voice).synthesize_wav(text, file, SynthesisConfig(noise_scale=0, noise_w_scale=0))

    return _kept(f"said/{voice}", Path(__file__).read_bytes() + text.encode(), speak) / "said.wav"


@functools.cache
def _piper(voice):
    from piper import PiperVoice

    model = Registry(Settings(), has_vllm=False).stock_voice(voice)
    return PiperVoice.load((weights.downloaded(model) or weights.source(model)) / model.files[0])


def _kept(name, recipe, fill):
    digest = hashlib.sha256((ROOT / "requirements.txt").read_bytes() + recipe).hexdigest()[:12]
    folder = Settings().cache_dir / "tests" / f"{name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            done.touch()
    return folder
