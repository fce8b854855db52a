"""Where numba keeps compiled kernels: the user's cache, as the package may be read-only."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event

config: Any = numba.config
"""Numba sets its attributes at import, where a type checker cannot see them."""


class _Announcement(event.Listener):
    made = False

    def on_start(self, _: Any) -> None:
        if not _Announcement.made:
            _Announcement.made = True
            logging.getLogger(__name__).info("Compiling kernels, which are then kept…")

    def on_end(self, _: Any) -> None:
        pass


@cache
def _cache_folder() -> str:
    # Numba notices a change in a kernel's own file, but not in the helpers that it calls.
    files = sorted(Path(__file__).parent.glob("ops/cpu/*.py"))
    sources = b"".join(path.read_bytes() for path in files)
    root = config.CACHE_DIR or platformdirs.user_cache_path("dhgnn") / "kernels"
    return str(Path(root) / hashlib.sha256(sources).hexdigest()[:16])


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
    """Compile, or load from disk, inside this."""
    previous, config.CACHE_DIR = config.CACHE_DIR, _cache_folder()
    try:
        with event.install_listener("numba:compile", _Announcement()):
            yield
    finally:
        config.CACHE_DIR = previous
