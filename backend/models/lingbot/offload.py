"""Lends the card to weights that live in host memory."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_SMALL_CARD_BYTES = 20 * 2**30


def is_small(card: torch.device) -> bool:
    """Whether the text encoder, at 8 GiB, would leave a clip too little of it."""
    return (
        card.type == "cuda" and int(torch.cuda.get_device_properties(card).total_memory) < _SMALL_CARD_BYTES
    )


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
