"""The processes that `torchrun` started for one training. Without it, a team of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed

T = TypeVar("T")


def size() -> int:
    return distributed.get_world_size() if _joined() else 1


def rank() -> int:
    return distributed.get_rank() if _joined() else 0


def _joined() -> bool:
    return distributed.is_available() and distributed.is_initialized()


def launched() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ["WORLD_SIZE"]) > 1


def leads() -> bool:
    """Whether this is the process that prints and stores."""
    return not launched() or os.environ["RANK"] == "0"


@contextmanager
def joined(device: str) -> Iterator[str]:
    """Yields this process's device: under torchrun, `cuda` means its own card."""
    if not launched():
        yield device
        return
    if device.startswith("cuda"):
        device = f"cuda:{os.environ['LOCAL_RANK']}"
        torch.cuda.set_device(device)
    distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def agreed(value: T) -> T:
    """The first process's value, so that all take the same branch and need no shared disk."""
    if size() == 1:
        return value
    box: list[Any] = [value]
    distributed.broadcast_object_list(box)
    return box[0]


def share(batch: np.ndarray) -> np.ndarray:
    """This process's part. All of a batch too small to divide, as every process must step."""
    return batch[rank() :: size()] if len(batch) >= size() else batch


def average(tensors: list[Tensor]) -> None:
    if size() == 1:
        return
    flat = torch.cat([tensor.flatten() for tensor in tensors])
    distributed.all_reduce(flat)
    for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        tensor.copy_(total.view_as(tensor) / size())
