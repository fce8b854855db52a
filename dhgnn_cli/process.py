"""What this process may use of its machine, and how it is tuned when it is ours. Needs no torch."""

import ctypes
import math
import os
import platform
from pathlib import Path

# Inside a container, psutil reports the whole machine. Its limits are in these files.
CGROUP = Path("/sys/fs/cgroup")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_worker_number = 0


def take_over(worker_number: int = 0) -> None:
    """For the command and its workers, never for a program that imports us: it cannot be undone.

    The workers on one machine are numbered from 0, so that each can take another GPU.
    """
    global _worker_number
    _worker_number = worker_number
    if platform.libc_ver()[0] == "glibc":
        # By default glibc returns an epoch's tensors to the system and faults them in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def worker_number() -> int:
    return _worker_number


def _limits(*names: str) -> list[int]:
    """The numbers in these cgroup files. "max" and -1 stand for no limit, and are left out."""
    paths = [CGROUP / name for name in names]
    words = [word for path in paths if path.exists() for word in path.read_text().split()]
    return [int(word) for word in words if word.isdecimal()]


def available_cores() -> int:
    """OMP_NUM_THREADS, or else the physical cores, within what this process is allowed."""
    import psutil

    counts = [psutil.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    # A quota and its period, under cgroups 2 and 1.
    share = _limits("cpu.max") or _limits("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    if len(share) == 2:
        counts.append(math.ceil(share[0] / share[1]))
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    wanted = int(asked) if asked.isdecimal() else 0
    return min(*counts, wanted or psutil.cpu_count(logical=False) or counts[0])


def free_main_memory() -> int:
    """In bytes, counting what this process holds from earlier runs and can use again."""
    import psutil

    free = int(psutil.virtual_memory().available + psutil.Process().memory_info().rss)
    return min([free, *_limits("memory.max", "memory/memory.limit_in_bytes")])
