"""Our conversions without PyTorch, against the libraries that use it."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from tokenizers import Tokenizer

from backend.engine import tensor_files, weights
from backend.models.whisper import conversion
from backend.models.whisper.network import Network
from tests.support.speech import CPU

SAVE = """
import sys, torch
from safetensors.torch import save_file
grid = torch.arange(12.0).reshape(3, 4)
tensors = {"view": grid.T[1:], "half": grid.half(), "brain": grid.bfloat16()}
torch.save({"step": 3, "model": tensors}, "new.pt")
torch.save({"step": 3, "model": tensors}, "old.pt", _use_new_zipfile_serialization=False)
save_file({name: each.contiguous() for name, each in tensors.items()}, "a.safetensors")
import numpy, transformers
whisper = transformers.WhisperForConditionalGeneration.from_pretrained(sys.argv[1])
sound, tokens = torch.from_numpy(numpy.load("sound.npy")), torch.from_numpy(numpy.load("tokens.npy"))
numpy.save("logits.npy", whisper(sound[None], decoder_input_ids=tokens[None]).logits[0].detach())
"""
SOUND = np.sin(np.outer(np.arange(80), np.arange(3000)) / 300, dtype=np.float32) / 2
TOKENS = [50258, 50259, 50359, 50363, 440, 2182, 21026, 5872, 1280, 13]


@pytest.fixture(scope="module")
def tiny():
    return weights.source(CPU.whisper("openai/whisper-tiny"))


@pytest.fixture(scope="module")
def by_torch(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("torch")
    np.save(folder / "sound.npy", SOUND)
    np.save(folder / "tokens.npy", TOKENS)
    subprocess.run([sys.executable, "-c", SAVE, tiny], cwd=folder, check=True)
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


def test_whisper_gives_the_logits_of_transformers_even_from_a_slow_tokenizer(by_torch, tiny, tmp_path):
    shutil.copytree(tiny, tmp_path / "slow", ignore=shutil.ignore_patterns("tokenizer.json"))
    conversion.convert(tmp_path / "slow", tmp_path / "ours")
    network = Network(tmp_path / "ours", cores=1, workers=1)
    reader = network.reader(network.encode(SOUND, np.arange(1500), stride=1))

    ours = np.vstack([reader.read(part) for part in (TOKENS[:4], TOKENS[4:5], TOKENS[5:])])

    for our_row, their_row in zip(ours, np.load(by_torch / "logits.npy"), strict=True):
        assert np.corrcoef(our_row, their_row)[0, 1] > 0.98
    (left, _), (right, logits) = reader.branches([(reader, 440), (reader, 13)])
    assert (left.tokens, right.tokens, reader.tokens) == ([*TOKENS, 440], [*TOKENS, 13], TOKENS)
    assert np.corrcoef(logits, reader.read([13])[0])[0, 1] > 0.9999
    assert np.allclose(right.attention[-1], reader.attention[-1], atol=0.1)
    built, published = (
        Tokenizer.from_file(str(each / "tokenizer.json")) for each in (tmp_path / "ours", tiny)
    )
    assert built.get_vocab().items() <= published.get_vocab().items()
    assert (
        built.encode(" Siobhán's fox").ids == published.encode(" Siobhán's fox", add_special_tokens=False).ids
    )
