"""Our conversions without PyTorch, against the libraries that use it."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

from backend.engine import tensor_files, weights
from tests.support.app import ROOT
from tests.support.speech import CPU

SAVE = """
import sys, torch
from safetensors.torch import save_file
grid = torch.arange(12.0).reshape(3, 4)
tensors = {"view": grid.T[1:], "half": grid.half(), "brain": grid.bfloat16()}
torch.save({"step": 3, "model": tensors}, "new.pt")
torch.save({"step": 3, "model": tensors}, "old.pt", _use_new_zipfile_serialization=False)
save_file({name: each.contiguous() for name, each in tensors.items()}, "a.safetensors")
from ctranslate2.converters import TransformersConverter
TransformersConverter(sys.argv[1]).convert("theirs", quantization="int8")
"""
CONVERT = (
    "import sys, pathlib, backend.models.whisper.runner as it; it.convert(*map(pathlib.Path, sys.argv[1:]))"
)


@pytest.fixture(scope="module")
def tiny():
    return weights.source(CPU.whisper("openai/whisper-tiny"))


@pytest.fixture(scope="module")
def by_torch(tmp_path_factory, tiny):
    subprocess.run(
        [sys.executable, "-c", SAVE, tiny], cwd=(folder := tmp_path_factory.mktemp("torch")), check=True
    )
    return folder


def test_each_format_gives_the_numbers_that_were_saved(by_torch):
    grid = np.arange(12.0).reshape(3, 4)
    saved = [tensor_files.read_torch(by_torch / name)["model"] for name in ("new.pt", "old.pt")]

    for tensors in (*saved, tensor_files.read_safetensors(by_torch / "a.safetensors")):
        assert {name: each.tolist() for name, each in tensors.items()} == {
            "view": grid.T[1:].tolist(),
            "half": grid.tolist(),
            "brain": grid.tolist(),
        }


def test_a_checkpoint_runs_no_code(tmp_path):
    (tmp_path / "odd.pt").write_bytes(pickle.dumps(print))

    with pytest.raises(pickle.UnpicklingError, match="holds builtins"):
        tensor_files.read_torch(tmp_path / "odd.pt")


def test_whisper_is_as_ctranslate2_converts_it_even_from_a_slow_tokenizer(by_torch, tiny, tmp_path):
    shutil.copytree(tiny, tmp_path / "slow", ignore=shutil.ignore_patterns("tokenizer.json"))
    subprocess.run(
        [sys.executable, "-c", CONVERT, tmp_path / "slow", tmp_path / "ours"], cwd=ROOT, check=True
    )
    ours, theirs = tmp_path / "ours", by_torch / "theirs"

    def read(name):
        return [json.loads((folder / name).read_bytes()) for folder in (ours, theirs)]

    (config, their_config), (tokens, their_tokens) = read("config.json"), read("vocabulary.json")
    assert (config | {"loader": "WhisperLoader"}, tokens) == (their_config, their_tokens)
    first, second = (np.fromfile(folder / "model.bin", np.uint8) for folder in (ours, theirs))
    # The two round a few scales' last bits differently.
    assert first.shape == second.shape and (first != second).mean() < 0.001
