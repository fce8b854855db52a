"""The processes that `torchrun` started for one training. A single process needs no torch here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from dhgnn_cli.errors import UserError

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor

T = TypeVar("T")
_joined = False


def size() -> int:
    return int(os.environ["WORLD_SIZE"]) if _joined else 1


def rank() -> int:
    return int(os.environ["RANK"]) if _joined else 0


def launched() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ["WORLD_SIZE"]) > 1


def leads() -> bool:
    """Whether this is the process that prints and stores."""
    return not launched() or os.environ["RANK"] == "0"


def _own_device(name: str | None) -> str:
    import torch

    from dhgnn_cli.ops.runtime import choose_device

    if choose_device(name).type == "cpu":
        return "cpu"
    processes, cards = int(os.environ["LOCAL_WORLD_SIZE"]), torch.cuda.device_count()
    if processes > cards:
        raise UserError(
            f"torchrun started {processes} processes here, each needs its own GPU,"
            f" and there {'is' if cards == 1 else 'are'} {cards}.",
            f"Give torchrun --nproc-per-node {cards}, or train with --device cpu.",
        )
    torch.cuda.set_device(own := f"cuda:{os.environ['LOCAL_RANK']}")
    return str(choose_device(own))


@contextmanager
def joined(device: str | None) -> Iterator[str | None]:
    """Yields this process's device: under torchrun its own GPU or the CPU, and else `device`."""
    global _joined
    if not launched():
        yield device
        return
    import torch

    device = _own_device(device)
    torch.distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    _joined = True
    try:
        yield device
    finally:
        _joined = False
        torch.distributed.destroy_process_group()


def agreed(value: T) -> T:
    """The first process's value, so that all take the same branch and need no shared disk."""
    if size() == 1:
        return value
    import torch

    box: list[Any] = [value]
    torch.distributed.broadcast_object_list(box)
    return box[0]


def share(batch: "np.ndarray") -> "np.ndarray":
    """This process's part. All of a batch too small to divide, as every process must step."""
    return batch[rank() :: size()] if len(batch) >= size() else batch


def average(tensors: "list[Tensor]") -> None:
    if size() == 1:
        return
    import torch

    flat = torch.cat([tensor.flatten() for tensor in tensors])
    torch.distributed.all_reduce(flat)
    for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        tensor.copy_(total.view_as(tensor) / size())
