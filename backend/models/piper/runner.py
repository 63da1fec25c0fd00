"""One Piper voice. Piper is GPL-3, and is only ever imported in this process."""

import json
import os
import re
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig

from backend.engine.model import Model
from backend.engine.runner import Call, Handlers, serve
from backend.media.audio import wav_bytes
from backend.models.piper.noise import SeededSession, seed_noise
from backend.models.piper.vocoder import with_fast_vocoder


def load(folder: Path, model: Model) -> Handlers:
    weights, configuration = (folder / name for name in model.files)
    config = PiperConfig.from_dict(json.loads(configuration.read_text(encoding="utf-8")))
    voice = PiperVoice(_session(weights), config, download_dir=folder)

    def speak(call: Call) -> bytes:
        text = re.sub(r"\[(?=\[)", "", call.fields["input"])  # [[...]] would be read as phonemes
        pace = SynthesisConfig(length_scale=config.length_scale / call.fields["speed"])
        seed_noise(call.fields["seed"])
        sentences = [np.zeros(0, dtype=np.float32)]
        for chunk in voice.synthesize(text, pace):
            call.check()
            sentences.append(chunk.audio_float_array)
        return wav_bytes(np.concatenate(sentences), config.sample_rate)

    return {"/v1/audio/speech": speak}


def _session(weights: Path) -> SeededSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(os.cpu_count() or 1, 4)
    # Other voices and the recognizer want the cores that spinning threads would hold.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # no two lines have the same length
    return SeededSession(with_fast_vocoder(weights), options)


if __name__ == "__main__":
    serve(load)
