"""Replaying a training step as a CUDA graph, since small graphs are bound by kernel launches."""

import logging
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

# Eager steps first: they build the cached operators and the libraries' workspaces.
WARM_UP = 3


def replayed(step: Callable[[Any], Tensor], device: torch.device) -> Callable[[Any], Tensor]:
    """`step` must run the same operations on the same memory at every call."""
    return _Replay(step, device) if device.type == "cuda" else step


class _Replay:
    def __init__(self, step: Callable[[Any], Tensor], device: torch.device) -> None:
        self._step, self._device = step, device
        self._stream = torch.cuda.Stream(device)
        self._calls = 0
        self._captured: tuple[torch.cuda.CUDAGraph, Tensor] | None = None

    def __call__(self, batch: Any) -> Tensor:
        self._calls += 1
        with torch.cuda.device(self._device):
            if self._calls == WARM_UP + 1:
                self._capture(batch)
            if self._captured is not None:
                self._captured[0].replay()
                return self._captured[1]
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                result = self._step(batch)
            torch.cuda.current_stream().wait_stream(self._stream)
            return result

    def _capture(self, batch: Any) -> None:
        graph = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.graph(graph, stream=self._stream):
                result = self._step(batch)
            self._captured = (graph, result)
        except RuntimeError as error:
            logging.getLogger(__name__).info("Training without a CUDA graph: %s", error)
