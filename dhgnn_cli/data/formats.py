"""The npz, MATLAB and OGB layouts in which graphs are published. Nothing is ever unpickled."""

import gzip
import math
import os
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data import validation
from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.validation import require
from dhgnn_cli.errors import UserError

MASK_KEYS = ("train_masks", "val_masks", "test_masks")
YEAR_CLASSES = 5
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


def read_graph(file: IO[bytes], name: str, origin: str) -> Graph:
    """The graph exactly as stored, so directed. `origin` names the file in messages."""
    try:
        return _assemble(_open(file), name)
    except (
        ValueError,
        TypeError,
        IndexError,
        OverflowError,
        OSError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise UserError(
            f"Cannot read {origin}: {str(error).rstrip('.')}.",
            "docs/datasets.md gives the npz and mat layouts. Tables go through `dhgnn import`.",
        ) from error


def _assemble(arrays: Arrays, name: str) -> Graph:
    labels, class_names = validation.labels(_label_values(arrays), _class_names(arrays))
    nodes = len(labels)
    return Graph(
        name=name,
        features=validation.features(_features(arrays), nodes),
        adjacency=validation.adjacency(_edge_ends(arrays, nodes), nodes),
        labels=labels,
        class_names=class_names,
        masks=_masks(arrays, labels != UNLABELLED),
    )


def _open(file: IO[bytes]) -> Arrays:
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


def _dense(arrays: Arrays, key: str) -> np.ndarray:
    array = arrays.read(key)
    require(isinstance(array, np.ndarray), f"{key} must be a dense array")
    return array


def _csr(arrays: Arrays, prefix: str) -> sp.csr_array:
    data, *indices = (
        _dense(arrays, arrays.first(f"{prefix}_{part}", f"{prefix}_{part}"))
        for part in ("data", "indices", "indptr", "shape")
    )
    columns, starts, shape = (validation.integers(part, f"{prefix} indices") for part in indices)
    return sp.csr_array((data, columns, starts), shape=tuple(shape))


def _label_values(arrays: Arrays) -> np.ndarray:
    key = arrays.first("labels", "node_labels", "labels", "label", "years", "local_info")
    values = _dense(arrays, key)
    if key == "local_info":
        # Column 1 is gender, with 0 for "not given".
        return validation.integers(values[:, 1], key) - 1
    if key == "years":
        years = validation.integers(validation.vector(values, key), key)
        cuts = np.quantile(years, np.arange(1, YEAR_CLASSES) / YEAR_CLASSES)
        return np.searchsorted(cuts, years, side="right")
    return values


def _class_names(arrays: Arrays) -> np.ndarray | None:
    if "class_names" not in arrays.keys:
        return None
    try:
        names = _dense(arrays, "class_names")
    except ValueError:
        # Published files often pickle their names, and the graph is whole without them.
        return None
    return names if names.dtype.kind in "USiu" else None


def _features(arrays: Arrays) -> Any:
    key = arrays.first(
        "features", "node_features", "attr_data", "node_feat", "features", "local_info"
    )
    if key == "attr_data":
        return _csr(arrays, "attr")
    if key == "local_info":
        return sp.hstack([_one_hot(c) for c in np.delete(_dense(arrays, key), 1, axis=1).T], "csr")
    return arrays.read(key)


def _one_hot(column: np.ndarray) -> sp.csr_array:
    _, codes = np.unique(column, return_inverse=True)
    return sp.csr_array((np.ones(len(codes), np.float32), (np.arange(len(codes)), codes)))


def _edge_ends(arrays: Arrays, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    key = arrays.first("edges", "edges", "edge_index", "adj_data", "A", "homo")
    if key in ("edges", "edge_index"):
        return validation.edge_ends(_dense(arrays, key), key, axis=int(key == "edges"))
    matrix = _csr(arrays, "adj") if key == "adj_data" else arrays.read(key)
    return validation.matrix_ends(matrix, nodes)


def _masks(arrays: Arrays, labelled: np.ndarray) -> np.ndarray | None:
    # Passing over a misspelt mask would silently swap the user's split for a random one.
    if not any(key.startswith(("train_mask", "val_mask", "test_mask")) for key in arrays.keys):
        return None
    parts = {key: _dense(arrays, arrays.first(key, key)) for key in MASK_KEYS}
    return validation.masks(parts, labelled)
