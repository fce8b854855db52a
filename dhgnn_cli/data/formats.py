"""The npz, MATLAB and OGB layouts in which graphs are published. Nothing is ever unpickled."""

import gzip
import math
import os
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data import validation
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.labels import Labels
from dhgnn_cli.data.npz_export import HEADER, MASK_KEYS, restored
from dhgnn_cli.data.validation import require
from dhgnn_cli.errors import UserError

EDGE_KEYS = ("edges", "edge_index", "adj_data", "A", "homo")
FEATURE_KEYS = ("node_features", "attr_data", "node_feat", "features", "local_info", "x")
LABEL_KEYS = ("node_labels", "labels", "label", "years", "local_info", "y")
# The beginnings of keys that hold neither features nor labels.
OTHER_ARRAYS = ("adj_", "attr_", "edge_", "idx_", "node_id", "node_name", "link_", "split", HEADER)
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
    """The graph as stored: directed, unless it was exported. `origin` names it in messages."""
    return read_listed(file, name, origin)[0]


def read_listed(file: IO[bytes], name: str, origin: str) -> tuple[Graph, int]:
    """The graph, and how many edges the file lists, repeats included."""
    try:
        arrays = _open(file)
        exported = restored(arrays.keys, arrays.read, name)
        return (exported, exported.edges) if exported else _assemble(arrays, name)
    except (
        ValueError,
        TypeError,
        LookupError,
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


def _assemble(arrays: Arrays, name: str) -> tuple[Graph, int]:
    labels = _labels(arrays) if arrays.keys & {*LABEL_KEYS} else None
    features = _features(arrays) if arrays.keys & {*FEATURE_KEYS} else None
    edges = _edges(arrays)
    nodes = len(labels.values) if labels else _count_nodes(arrays, features, edges)
    for what, keys in (("labels", LABEL_KEYS), ("features", FEATURE_KEYS)):
        if not arrays.keys & {*keys} and _has_unread_rows(arrays, nodes):
            # They are probably there under another name, and must not be passed over.
            arrays.first(what, *keys)
    labels = labels or validation.no_labels(nodes)
    ends = edges if isinstance(edges, tuple) else validation.matrix_ends(edges, nodes)
    graph = Graph(
        name=name,
        features=validation.features(features, nodes),
        adjacency=validation.adjacency(ends, nodes),
        labels=labels.values,
        class_names=labels.classes,
        masks=_masks(arrays, labels.known),
        label_kind=labels.kind,
    )
    if labels.kind != "class":
        graph = validation.with_columns(replace(graph, metric=labels.metric))
    return graph, len(ends[0])


def _count_nodes(arrays: Arrays, features: Any, edges: Any) -> int:
    if features is not None and features.ndim:
        nodes = features.shape[0]
    elif "num_nodes" in arrays.keys:
        nodes = validation.integers(_dense(arrays, "num_nodes"), "num_nodes").item()
    elif isinstance(edges, tuple):
        nodes = max(int(end.max(initial=-1)) for end in edges) + 1
    else:
        nodes = edges.shape[0]
    validation.check_declared(nodes)
    require(nodes, "it has no nodes")
    return nodes


def _has_unread_rows(arrays: Arrays, nodes: int) -> bool:
    """Whether an array that no layout names has a row for each node."""
    named = (*EDGE_KEYS, *FEATURE_KEYS, *LABEL_KEYS, *MASK_KEYS, "class_names", "num_nodes")
    for key in arrays.keys.difference(named):
        if not key.startswith(OTHER_ARRAYS):
            with suppress(ValueError):
                if np.shape(arrays.read(key))[:1] == (nodes,):
                    return True
    return False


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


def _labels(arrays: Arrays) -> Labels:
    values = _label_values(arrays)
    labels = validation.labels(values, _class_names(arrays), validation.label_kind(values))
    require(len(set(labels.classes)) == len(labels.classes), "class_names holds a name twice")
    return labels


def _label_values(arrays: Arrays) -> np.ndarray:
    key = arrays.first("labels", *LABEL_KEYS)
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
    return names.reshape(-1).astype(str) if names.dtype.kind in "USiu" else None


def _features(arrays: Arrays) -> Any:
    key = arrays.first("features", *FEATURE_KEYS)
    if key == "attr_data":
        return _csr(arrays, "attr")
    if key == "local_info":
        return sp.hstack([_one_hot(c) for c in np.delete(_dense(arrays, key), 1, axis=1).T], "csr")
    return arrays.read(key)


def _one_hot(column: np.ndarray) -> sp.csr_array:
    _, codes = np.unique(column, return_inverse=True)
    return sp.csr_array((np.ones(len(codes), np.float32), (np.arange(len(codes)), codes)))


def _edges(arrays: Arrays) -> Any:
    """A tuple of sources and targets, or a matrix."""
    key = arrays.first("edges", *EDGE_KEYS)
    if key in ("edges", "edge_index"):
        return validation.edge_ends(_dense(arrays, key), key, axis=int(key == "edges"))
    return _csr(arrays, "adj") if key == "adj_data" else arrays.read(key)


def _masks(arrays: Arrays, labelled: np.ndarray) -> np.ndarray | None:
    # Passing over a misspelt mask would silently swap the user's split for a random one.
    if not any(key.startswith(("train_mask", "val_mask", "test_mask")) for key in arrays.keys):
        return None
    parts = {key: _dense(arrays, arrays.first(key, key)) for key in MASK_KEYS}
    masks = validation.masks(parts, labelled)
    for index, part in np.argwhere(~masks.any(axis=2)):
        raise ValueError(f"{MASK_KEYS[part]} holds no labelled node in split {index}")
    return masks
