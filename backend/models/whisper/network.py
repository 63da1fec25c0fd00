"""Runs a converted checkpoint's two graphs on ONNX Runtime."""

import copy
import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

Encoded = dict[str, Any]  # each decoder layer's keys and values of a clip
_FEW_TOKENS = 6


class Network:
    """Each clip has its share of the cores, since threads that outnumber them take a fifth longer."""

    def __init__(self, folder: Path, cores: int, workers: int) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        share = max(1, cores // workers)
        self._decoder = _session(folder / "decoder.onnx", threads=share, packs_weights=True)
        self._encoder = _session(folder / "encoder.onnx", threads=share)
        self._encoder_on_all_cores = _session(folder / "encoder.onnx", threads=cores)
        self._workers, self._callers = threading.Semaphore(workers), set[int]()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits for a share of the cores. A caller that is alone has all of them for the encoder."""
        self._callers.add(caller := threading.get_ident())
        try:
            with self._workers:
                yield
        finally:
            self._callers.remove(caller)

    def encode(self, spectrogram: Any, positions: Any, stride: int) -> Encoded:
        """With a `stride` of 2, only every other step goes on after the first layer."""
        encoder = self._encoder if len(self._callers) > 1 else self._encoder_on_all_cores
        names = [output.name for output in encoder.get_outputs()]
        kept = np.arange(0, len(positions), stride, np.int64)
        given = {"spectrogram": spectrogram[None], "positions": positions, "kept": kept}
        return dict(zip(names, encoder.run(names, given), strict=True))

    def reader(self, encoded: Encoded) -> "Reader":
        return Reader(self._decoder, encoded)


class Reader:
    """The decoder's state in one clip: the tokens that it has read, and where it looked after each."""

    def __init__(self, decoder: Any, encoded: Encoded) -> None:
        self.tokens: list[int] = []
        self.attention: list[Any] = []  # for each token, each alignment head's score at each step of sound
        self._decoder, self._encoded = decoder, encoded
        heads, _, size, _ = encoded["sound.0.k"].shape
        nothing = np.zeros((1, heads, 0, size), np.float32)
        self._past = {name.replace("sound", "past"): nothing for name in encoded}

    def read(self, tokens: Sequence[int]) -> Any:
        """Returns the logits that follow each of the tokens."""
        (logits,) = self._read([self], [tokens])
        return logits

    def branches(self, steps: Sequence[tuple["Reader", int]]) -> list[tuple["Reader", Any]]:
        """Has a copy of each of this clip's readers read its token, all in one step. Adds the logits."""
        copies = [copy.copy(reader) for reader, _ in steps]
        return list(zip(copies, self._read(copies, [[token] for _, token in steps])[:, 0], strict=True))

    def follow(self, branch: "Reader") -> None:
        self.tokens, self.attention, self._past = branch.tokens, branch.attention, branch._past

    def rewind(self, count: int) -> None:
        """Forgets all but the first `count` tokens."""
        if count == len(self.tokens):
            return
        self.tokens, self.attention = self.tokens[:count], self.attention[:count]
        self._past = {name: np.ascontiguousarray(each[:, :, :count]) for name, each in self._past.items()}

    def _read(self, readers: Sequence["Reader"], rows: Sequence[Sequence[int]]) -> Any:
        tokens, (first, *others) = np.array(rows, np.int64), readers
        heads, _, size, _ = self._encoded["sound.0.k"].shape
        # A product of matrices first repacks all of the sound, which does not pay for a few tokens.
        groups = (-1, 1 if tokens.size <= _FEW_TOKENS else tokens.size, heads, size)
        past = {
            name: np.concatenate([each._past[name] for each in readers]) if others else own
            for name, own in first._past.items()
        }
        positions = len(first.tokens) + np.arange(tokens.shape[1])
        given = {"tokens": tokens, "positions": positions, "groups": np.array(groups)}
        logits, attention, *now = self._decoder.run(None, given | self._encoded | past)
        attention = np.moveaxis(attention.reshape(len(attention), *tokens.shape, -1), 0, 2)
        for n, (reader, row) in enumerate(zip(readers, rows, strict=True)):
            reader._past = {name: each[n : n + 1] for name, each in zip(past, now, strict=True)}
            reader.tokens, reader.attention = [*reader.tokens, *row], [*reader.attention, *attention[n]]
        return logits


def _session(path: Path, *, threads: int, packs_weights: bool = False) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It would keep a plan for each length of clip and of text.
    options.enable_cpu_mem_arena = False  # The allocator's own heap gives back what a long clip took.
    # A thread that spins would take its core from another clip.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Unpacked weights stay in their file, which sessions share. Packing only pays for single tokens.
    options.add_session_config_entry("session.disable_prepacking", "0" if packs_weights else "1")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
