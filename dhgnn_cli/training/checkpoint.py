"""A long training's state, saved now and then so that a kill costs a minute or so."""

import logging
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from dhgnn_cli.errors import UserError
from dhgnn_cli.training import distributed
from dhgnn_cli.weights import Weights, load_weights, save_weights

SECONDS_BETWEEN = 60


class Checkpoint:
    def __init__(self, path: Path | None, tensors: list[Tensor]) -> None:
        self._path, self._tensors = path, tensors
        self._due = time.monotonic() + SECONDS_BETWEEN

    def restore(self) -> dict[str, Any] | None:
        """Fills the tensors, and returns what was saved beside them."""
        saved = None
        if self._path and distributed.leads() and self._path.exists():
            try:
                saved = load_weights(self._path)
            except UserError as error:
                logging.getLogger(__name__).info("Starting afresh. %s", error.message)
        if (saved := distributed.agreed(saved)) is None:
            return None
        for index, tensor in enumerate(self._tensors):
            tensor.copy_(torch.from_numpy(saved.arrays[str(index)]))
        logging.getLogger(__name__).info("Resuming after epoch %d.", saved.notes["epoch"])
        return saved.notes

    def save_if_due(self, notes: Any) -> None:
        if time.monotonic() >= self._due:
            self.save(notes)

    def save(self, notes: Any) -> None:
        if self._path and distributed.leads():
            arrays = {str(i): tensor.cpu().numpy() for i, tensor in enumerate(self._tensors)}
            save_weights(self._path, Weights(arrays, vars(notes)))
            self._due = time.monotonic() + SECONDS_BETWEEN
