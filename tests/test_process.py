import os
import platform
import subprocess
import sys

import pytest

from dhgnn_cli import process


@pytest.fixture
def sixteen_cores(monkeypatch, tmp_path):
    """With two threads each, all of which the process may use."""
    monkeypatch.setattr("psutil.cpu_count", lambda logical=True: 32 if logical else 16)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(process, "CGROUP", tmp_path)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_cores_stay_within_a_containers_quota(sixteen_cores, tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert process.available_cores() == cores


def test_cores_follow_the_environment_and_the_affinity(sixteen_cores, monkeypatch):
    for asked, cores in {"4": 4, "24": 24, "6,2": 6, "0": 16, "many": 16, "": 16}.items():
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
        assert process.available_cores() == cores
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 5, 7})
    assert process.available_cores() == 3


WITHOUT_TORCH = """
import sys
from dhgnn_cli import process
from dhgnn_cli.training import distributed, executor

with distributed.joined(None) as device:
    assert (device, distributed.size(), distributed.agreed(5)) == (None, 1, 5)
assert process.available_cores() and process.free_main_memory()
assert "torch" not in sys.modules
"""


ALLOCATOR = """
import ctypes
from dhgnn_cli import process
from dhgnn_cli.ops.runtime import computing

libc = ctypes.CDLL(None)
libc.malloc.restype = libc.sbrk.restype = ctypes.c_size_t

def on_the_heap():
    return libc.malloc(31 << 20) < libc.sbrk(ctypes.c_ssize_t(0))

with computing(1):
    pass
assert not on_the_heap()
process.take_over()
assert on_the_heap()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is tuned")
def test_the_allocator_is_tuned_only_when_the_process_is_taken_over():
    subprocess.run([sys.executable, "-c", ALLOCATOR], check=True, timeout=60)


def test_one_process_and_its_workers_need_no_torch():
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH], check=True, timeout=60)
