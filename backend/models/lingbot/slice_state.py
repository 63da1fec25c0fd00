"""What one slice of denoising leaves for the next, as a safetensors file."""

import os
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from vllm.logger import init_logger

logger = init_logger(f"vllm.{__name__}")  # only this tree reaches the server's log

Tensors = dict[str, torch.Tensor]

_FORMAT = "1"  # raise it when the tensors or their meaning change


@dataclass(frozen=True)
class StateFiles:
    request: str  # a digest of everything that decides the frames

    def read(self, path: Path, device: torch.device) -> Tensors | None:
        """None if it cannot be used. Starting again then costs time, and gives the same frames."""
        try:
            with safe_open(path, "pt") as file:
                if file.metadata() == self._label:
                    return {name: file.get_tensor(name).to(device, copy=True) for name in file.offset_keys()}
            reason = "it belongs to another request"
        except (OSError, SafetensorError) as error:
            reason = str(error)
        logger.warning("Starting from step 0, as %s cannot be resumed: %s", path, reason)
        return None

    def write(self, path: Path, tensors: Tensors) -> None:
        """The file appears whole or not at all."""
        partial = path.with_suffix(".partial")
        try:
            copies = {name: tensor.contiguous().to("cpu", copy=True) for name, tensor in tensors.items()}
            save_file(copies, partial, self._label)
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @property
    def _label(self) -> dict[str, str]:
        return {"format": _FORMAT, "request": self.request}
