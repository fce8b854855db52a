"""Where numba keeps compiled kernels: the user's cache, as the package may be read-only."""

import atexit
import hashlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.core import event
from numba.core.codegen import get_host_cpu_features

config: Any = numba.config
"""Numba sets its attributes at import, where a type checker cannot see them."""

CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
BARE: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_rewrites": True}
"""Spares compiler passes, for code that allocates nothing and has no array arithmetic."""
_ROOM_BYTES = 16 << 20
_ONE_AT_A_TIME = threading.RLock()


class _Announcement(event.Listener):
    made = False

    def on_start(self, _: Any) -> None:
        if not _Announcement.made:
            _Announcement.made = True
            logging.getLogger(__name__).info("Compiling kernels, which are then kept…")

    def on_end(self, _: Any) -> None:
        pass


def _build_name() -> str:
    """Of everything that machine code depends on.

    Numba notices a change in a kernel's own file, but not in the helpers that it calls. It tells
    processors apart, but numbers their files without a lock, so machines that share a home folder
    could load one another's.
    """
    package = Path(__file__).parent
    sources = [*sorted(package.glob("ops/cpu/*.py")), package / "ops" / "plain.py"]
    target = (config.CPU_NAME or get_host_cpu_name(), CPU_FEATURES, numba.__version__, sys.version)
    parts = [repr((package, target)).encode(), *(path.read_bytes() for path in sources)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _stored(folder: Path) -> dict[Path, int]:
    """Numba's index and code files, with the time at which each was written."""
    times = {}
    for path in folder.glob("*/*.nb[ic]"):
        with suppress(FileNotFoundError):
            times[path] = path.stat().st_mtime_ns
    return times


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _seal(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _prepared(folder: Path) -> Path:
    """Raises OSError unless numba can write here. Removes what it must not load.

    Numba would run damaged code as it is. Processes that race cost each other a compilation at
    worst: a file that has no checksum yet is removed as well.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(folder).free < _ROOM_BYTES:
        raise OSError(f"No room for compiled kernels in {folder}.")
    for place in (folder, *folder.glob("*/")):
        tempfile.TemporaryFile(dir=place).close()
    for path in _stored(folder):
        with suppress(OSError):
            if _seal(path).read_bytes() == _checksum(path):
                continue
        path.unlink(missing_ok=True)
    return folder


def _private_scratch() -> Path:
    """Outlasts the process. It holds code, so it must be ours and closed to other users."""
    user = os.getuid() if hasattr(os, "getuid") else None
    folder = Path(tempfile.gettempdir(), f"dhgnn-kernels-{user or 0}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if user is not None and (status.st_uid != user or status.st_mode & 0o077):
        raise PermissionError(f"{folder} is open to other users.")
    return folder


@cache
def _passing_scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="dhgnn-kernels-", ignore_cleanup_errors=True)


@cache
def _cache_folder() -> Path:
    name = _build_name()
    with suppress(OSError):
        root = config.CACHE_DIR or platformdirs.user_cache_path("dhgnn") / "kernels"
        return _prepared(Path(root, name))
    with suppress(OSError):
        return _prepared(_private_scratch() / name)
    return Path(_passing_scratch().name, name)


@cache
def compile_ahead() -> None:
    """Before a first training, starts `ops.cpu.ahead`. It does not outlast this process."""
    folder = _cache_folder()
    if any(folder.glob("*/activation._backward-*.nbc")) or not sys.executable:
        return
    shared = {
        "NUMBA_CACHE_DIR": str(folder.parent),
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
    }
    silent: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    # Whatever it fails to compile, this process does, and reports the fault.
    with suppress(OSError):
        command = [sys.executable, "-P", "-m", "dhgnn_cli.ops.cpu.ahead"]
        second = subprocess.Popen(command, env=os.environ | shared, **silent)
        atexit.register(second.wait)
        atexit.register(second.kill)


def variant(tag: object) -> Callable[[Any], Any]:
    """Decorates a closure that is compiled more than once, with other captured values.

    Numba's symbol for a function is its name and a number that each process counts anew. Kernels
    that different processes stored could otherwise call one another's variants.
    """

    def rename(function: Any) -> Any:
        function.__qualname__ += f"_{tag}"
        return function

    return rename


@contextmanager
def compiling() -> Iterator[None]:
    """Compile, or load from disk, inside this: give `numba.njit` a signature and `cache=True`."""
    with _ONE_AT_A_TIME:
        folder = _cache_folder()
        before = _stored(folder)
        previous, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            with event.install_listener("numba:compile", _Announcement()):
                yield
        finally:
            config.CACHE_DIR = previous
        for path, _ in _stored(folder).items() - before.items():
            with suppress(OSError):
                _seal(path).write_bytes(_checksum(path))


def loop_kernel(signature: str) -> Callable[[Any], Callable[..., Any]]:
    """Decorates plain loops over arrays, which are compiled when they are first called."""

    def decorate(function: Any) -> Callable[..., Any]:
        @cache
        def compiled() -> Any:
            with compiling():
                options: Any = BARE | {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
                return numba.njit(signature, **options)(function)

        return lambda *arguments: compiled()(*arguments)

    return decorate
