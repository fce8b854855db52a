"""Which device and kernels do the work, and the process-wide settings that they want."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import torch
from torch import Tensor

from dhgnn_cli.errors import UserError

# Under cgroups 2 and 1. Inside a container, psutil reports the whole machine's memory.
CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Torch has one random generator a process, and a Dask worker may have several threads.
_ONE_AT_A_TIME = threading.RLock()


def is_tuned(x: Tensor) -> bool:
    """Whether the kernels in `ops.cpu` serve this tensor, and not their twins in `ops.plain`."""
    return x.is_cpu and x.dtype == torch.float32 and x.numel() > 0


def choose_device(name: str | None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    wanted = name.lower()
    if ("cuda:0" if wanted == "cuda" else wanted) not in present:
        raise UserError(f"There is no device '{name}'.", f"This machine has: {', '.join(present)}.")
    return torch.device(wanted)


def available_cores() -> int:
    """Torch's own count: physical cores, unless the environment limits them."""
    return torch.get_num_threads()


def free_memory(device: torch.device) -> int:
    """In bytes, counting what this process holds from earlier runs and can use again."""
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
    free = int(psutil.virtual_memory().available + psutil.Process().memory_info().rss)
    limits = (path.read_text().strip() for path in CONTAINER_LIMITS if path.exists())
    return min([free, *(int(limit) for limit in limits if limit.isdecimal())])


def reseed(seeds: tuple[int, ...], device: torch.device) -> None:
    seed = int(np.random.SeedSequence(seeds).generate_state(1)[0])
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)


@contextmanager
def computing(threads: int | None) -> Iterator[None]:
    """Train or predict inside this."""
    if platform.libc_ver()[0] == "glibc":
        # By default glibc returns an epoch's tensors to the system and faults them in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    with _ONE_AT_A_TIME:
        previous = torch.get_num_threads()
        # Weight decay drives unused weights into the subnormal range, where arithmetic crawls.
        torch.set_flush_denormal(True)
        torch.set_num_threads(threads or previous)
        try:
            yield
        finally:
            torch.set_num_threads(previous)
            torch.set_flush_denormal(False)
