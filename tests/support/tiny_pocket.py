"""`python -m tests.support.tiny_pocket FOLDER` writes pocket-tts, shrunk and with random weights."""

import string
import sys
from pathlib import Path

import torch
from pocket_tts import TTSModel
from pocket_tts.utils.config import CONFIGS_DIR, load_config
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models

from backend.models.pocket import RELEASE


def write(folder):
    vocabulary = {character: number for number, character in enumerate(string.printable)}
    tokenizer = Tokenizer(models.BPE(vocabulary, merges=[]))
    tokenizer.decoder = decoders.Fuse()
    tokenizer.save(str(folder / "tokenizer.json"))

    config = load_config(CONFIGS_DIR / f"{RELEASE}.yaml")
    config.weights_path = config.weights_path_without_voice_cloning = None
    speaker, table = config.flow_lm, config.flow_lm.lookup_table
    speaker.flow.depth, speaker.flow.dim = 1, 32
    speaker.transformer.d_model, speaker.transformer.num_heads, speaker.transformer.num_layers = 32, 2, 1
    table.dim, table.n_bins, table.tokenizer_path = 32, len(vocabulary), str(folder / "tokenizer.json")
    config.mimi.seanet.n_filters = 4
    config.mimi.transformer.num_layers, config.mimi.transformer.dim_feedforward = 1, 32
    (folder / "pocket.yaml").write_text(config.model_dump_json())

    torch.manual_seed(0)
    save_file(TTSModel.load_model(config=folder / "pocket.yaml").state_dict(), folder / "model.safetensors")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
