"""The named arrays in an npz, MATLAB or OGB file. Nothing is ever unpickled."""

import gzip
import math
import os
import subprocess
import sys
import zipfile
from collections.abc import Callable
from typing import IO, Any, NamedTuple

import numpy as np

from dhgnn_cli.data import validation
from dhgnn_cli.data.validation import require

OGB_MEMBERS = {
    "arxiv/raw/edge.csv.gz": ("edges", np.int64),
    "arxiv/raw/node-feat.csv.gz": ("node_features", np.float32),
    "arxiv/raw/node_year.csv.gz": ("years", np.int64),
}


class Arrays(NamedTuple):
    """A file's arrays, each read only when asked for, since the others may be pickles."""

    keys: set[str]
    read: Callable[[str], Any]

    def first(self, what: str, *candidates: str) -> str:
        for key in candidates:
            if key in self.keys:
                return key
        raise ValueError(
            f"it has no {what}: expected {' or '.join(candidates)}, "
            f"found {', '.join(sorted(self.keys)[:20]) or 'nothing'}"
        )


def open_arrays(file: IO[bytes]) -> Arrays:
    file.seek(0)
    start = file.read(6)
    file.seek(0)
    if start.startswith(b"PK"):
        return _open_zip(zipfile.ZipFile(file))
    require(start == b"MATLAB", "it is neither an npz nor a MATLAB file")
    return _open_matlab(file)


def _open_zip(archive: zipfile.ZipFile) -> Arrays:
    validation.within_limit(sum(member.file_size for member in archive.infolist()))
    members = set(archive.namelist())

    def read_table(key: str) -> np.ndarray:
        member, dtype = tables[key]
        with gzip.open(archive.open(member), "rt", encoding="utf-8-sig") as text:
            return np.loadtxt(text, dtype, comments=None, delimiter=",", ndmin=2)

    def read_array(key: str) -> np.ndarray:
        with archive.open(f"{key}.npy") as member:
            try:
                return np.lib.format.read_array(member, allow_pickle=False)
            except ValueError as error:
                pickled = "allow_pickle" in str(error)
                fault = "is a pickled object, which is never loaded" if pickled else "is damaged"
                raise ValueError(f"{key} {fault}") from error

    if members >= OGB_MEMBERS.keys():
        tables = {key: (member, dtype) for member, (key, dtype) in OGB_MEMBERS.items()}
        return Arrays(set(tables), read_table)
    return Arrays({member[:-4] for member in members if member.endswith(".npy")}, read_array)


def _open_matlab(file: IO[bytes]) -> Arrays:
    import scipy.io

    try:
        listing = scipy.io.whosmat(file)
    except NotImplementedError as error:
        raise ValueError("MATLAB's v7.3 format is not read; save it with -v7") from error
    except scipy.io.matlab.MatReadError as error:
        raise ValueError("it is cut off") from error
    dense = (shape for _, shape, kind in listing if kind not in ("sparse", "logical"))
    validation.within_limit(4 * sum(map(math.prod, dense)))

    _rehearse_reading(file)

    def read(key: str) -> Any:
        file.seek(0)
        return scipy.io.loadmat(file, variable_names=[key])[key]

    return Arrays({key for key, _, _ in listing}, read)


def _rehearse_reading(file: IO[bytes]) -> None:
    """SciPy trusts the type codes in a mat file, and a damaged one kills the process reading it."""
    script = "import scipy.io, sys; scipy.io.loadmat(sys.stdin.buffer)"
    # The child shares the descriptor, so the buffer must not be relied on before or after.
    place = os.lseek(file.fileno(), 0, os.SEEK_CUR)
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    done = subprocess.run([sys.executable, "-P", "-c", script], stdin=file, capture_output=True)
    os.lseek(file.fileno(), place, os.SEEK_SET)
    # Status 1 is an exception, which reading the file here will explain.
    require(done.returncode in (0, 1), "it is damaged, or too large for the memory")
