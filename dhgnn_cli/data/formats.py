"""The npz, MATLAB and OGB layouts in which graphs are published."""

import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data import validation
from dhgnn_cli.data.arrayfile import Arrays, open_arrays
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


def read_graph(file: IO[bytes], name: str, origin: str) -> Graph:
    """The graph as stored: directed, unless it was exported. `origin` names it in messages."""
    return read_listed(file, name, origin)[0]


def read_listed(file: IO[bytes], name: str, origin: str) -> tuple[Graph, int]:
    """The graph, and how many edges the file lists, repeats included."""
    try:
        arrays = open_arrays(file)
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
