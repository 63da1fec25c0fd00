"""Lends the card to weights that live in host memory."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def copied_to(module: torch.nn.Module, target: torch.device | torch.dtype) -> Iterator[None]:
    """The originals are kept, so nothing is copied back, and running out of memory leaves them whole."""
    originals = [(tensor, tensor.data) for tensor in (*module.parameters(), *module.buffers())]
    try:
        with torch.inference_mode(False):  # a parameter must not come to hold an inference tensor
            for tensor, original in originals:
                tensor.data = original.to(target)
        yield
    finally:
        for tensor, original in originals:
            tensor.data = original
