"""Arrays from a file or another library, checked and made into the parts of a graph.

A fault is a ValueError, which the caller words for its source.
"""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.features import Features, compact_features
from dhgnn_cli.data.graph import UNLABELLED, Graph, LabelKind, adjacency_from_edges
from dhgnn_cli.data.labels import Labels

log = logging.getLogger(__name__)

MAX_BYTES = 32 << 30
MAX_FEATURES = 10_000_000
MAX_CLASSES = 10_000
# A few bytes can declare any number of nodes.
MAX_DECLARED_NODES = 20_000_000


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def within_limit(size: float) -> None:
    require(
        size <= MAX_BYTES,
        f"its arrays take {size / 2**30:,.0f} GiB, over the limit of {MAX_BYTES >> 30} GiB",
    )


def check_declared(nodes: int, limit: int = MAX_DECLARED_NODES) -> None:
    require(0 <= nodes <= limit, f"it declares {nodes:,} nodes, and the limit is {limit:,}")


def vector(array: np.ndarray, what: str) -> np.ndarray:
    """MATLAB has no vectors, so one row or one column passes too."""
    flat = array.ndim == 1 or (array.ndim == 2 and 1 in array.shape)
    require(flat, f"{what} must be one value per node, not of shape {array.shape}")
    return array.reshape(-1)


def integers(array: np.ndarray, what: str) -> np.ndarray:
    whole = array.dtype.kind in "biuf" and (
        array.dtype.kind != "f" or (np.isfinite(array).all() and (array == np.rint(array)).all())
    )
    require(whole, f"{what} must be whole numbers")
    require(array.size == 0 or int(array.max()) < 2**63, f"{what} are too large")
    return array.astype(np.int64, copy=False)


def label_kind(values: np.ndarray) -> LabelKind:
    """Several columns are several labels, and a fraction makes a number."""
    if values.ndim == 2 and min(values.shape) > 1:
        return "multi"
    fractions = values.dtype.kind == "f" and (values[np.isfinite(values)] % 1).any()
    return "number" if fractions else "class"


def labels(values: np.ndarray, names: Any, kind: LabelKind) -> Labels:
    """NaN is no label, and so is -1 unless the label is a number.

    Without `names`, each distinct value is a class, or each column a label.
    """
    require(len(values), "it has no nodes")
    if kind == "multi":
        return _several_labels(values, names)
    values = vector(values, "labels")
    if kind == "number":
        _check_numbers(values, "labels")
        require(not np.isinf(values).any(), "labels hold infinity")
        return Labels(kind, values.astype(np.float64))
    if values.dtype.kind == "U":
        known, names = values != "", None
    else:
        values = integers(_without_nan(values), "labels")
        require(values.min() >= UNLABELLED, "labels must be 0 or more, or -1 for no label")
        known = values != UNLABELLED
    if names is None:
        names, indices = np.unique(values[known], return_inverse=True)
        values = np.full(len(values), UNLABELLED, np.int64)
        values[known] = indices
    require(values.max() < len(names), f"label {values.max()} has no entry in class_names")
    return Labels(kind, values, class_names(names))


def no_labels(nodes: int) -> Labels:
    return Labels("class", np.full(nodes, UNLABELLED, np.int64))


def class_names(names: Any) -> tuple[str, ...]:
    count = len(names)
    require(count <= MAX_CLASSES, f"it has {count:,} classes, over the limit of {MAX_CLASSES:,}")
    return tuple(map(str, names))


def _several_labels(values: np.ndarray, names: Any) -> Labels:
    require(values.ndim == 2, f"several labels need a column each, not the shape {values.shape}")
    values = integers(_without_nan(values), "labels")
    known = np.isin(values, (0, 1)).all(axis=1)
    require(
        (values[~known] == UNLABELLED).all(),
        "a node's several labels must be 0 or 1, or all -1 or NaN for no label",
    )
    names = class_names(range(values.shape[1]) if names is None else names)
    require(len(names) == values.shape[1], "class_names needs a name for each column of labels")
    return Labels("multi", values.astype(np.int8), names)


def _without_nan(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), UNLABELLED, values) if values.dtype.kind == "f" else values


def ids(values: Any, nodes: int, sides: np.ndarray | None) -> np.ndarray:
    texts = np.array(values, np.dtypes.StringDType())
    require(texts.shape == (nodes,), f"ids must be {nodes:,} texts")
    for side in (texts,) if sides is None else (texts[sides], texts[~sides]):
        require(len(set(side.tolist())) == len(side), "two nodes have the same id")
    return texts


def features(matrix: Any, nodes: int, what: str = "features") -> Features:
    if matrix is None:
        return np.zeros((nodes, 0), np.float32)
    require(
        matrix.ndim == 2 and matrix.shape[0] == nodes,
        f"{what} have shape {matrix.shape}, but {nodes:,} nodes need one row each",
    )
    require(
        matrix.shape[1] <= MAX_FEATURES,
        f"it has {matrix.shape[1]:,} features, over the limit of {MAX_FEATURES:,}",
    )
    _check_numbers(matrix, what)
    with np.errstate(over="ignore"):
        compact = compact_features(matrix)
    values = compact if isinstance(compact, np.ndarray) else compact.data
    # The extremes show any NaN or infinity without a second array of this size.
    extremes = [values.min(initial=0), values.max(initial=0)]
    require(np.isfinite(extremes).all(), f"{what} hold NaN, infinity or a value beyond float32")
    return compact


def edge_ends(pairs: np.ndarray, what: str, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Sources and targets, from an array that has length two along `axis`."""
    wanted = "(edges, 2)" if axis else "(2, edges)"
    require(
        pairs.ndim == 2 and pairs.shape[axis] == 2,
        f"{what} must have shape {wanted}, not {pairs.shape}",
    )
    source, target = np.moveaxis(integers(pairs, what), axis, 0)
    return source, target


def matrix_ends(matrix: Any, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    require(
        matrix.shape == (nodes, nodes),
        f"the adjacency has shape {matrix.shape}, but there are {nodes:,} nodes",
    )
    _check_numbers(matrix, "the adjacency")
    entries = sp.coo_array(matrix)
    require(np.isfinite(entries.data).all(), "the adjacency holds NaN or infinity")
    if not np.isin(entries.data, (0, 1)).all():
        log.info("The file's edge weights are ignored: every non-zero entry is one edge.")
    source, target = entries.nonzero()
    return source, target


def adjacency(ends: tuple[np.ndarray, np.ndarray], nodes: int) -> sp.csr_array:
    for end in ends:
        for extreme in (end.min(initial=0), end.max(initial=0)):
            require(
                0 <= extreme < nodes,
                f"an edge names node {extreme}, but nodes are numbered from 0 to {nodes - 1}",
            )
    return adjacency_from_edges(*ends, nodes)


def masks(parts: dict[str, np.ndarray], labelled: np.ndarray) -> np.ndarray:
    """(splits, 3, nodes) from the training, validation and test masks, less unlabelled nodes."""
    rows = [np.atleast_2d(part) for part in parts.values()]
    for key, part in zip(parts, rows, strict=True):
        require(
            len(part) and part.shape == (len(rows[0]), len(labelled)),
            f"{key} has shape {part.shape}, but every mask must be (splits, {len(labelled)})",
        )
        binary = part.dtype.kind in "biuf" and ((part == 0) | (part == 1)).all()
        require(binary, f"{key} must hold true or false for each node, not node numbers")
    stacked = np.stack(rows, axis=1).astype(bool) & labelled
    for index, split in enumerate(stacked):
        shared = split.sum(axis=0) > 1
        require(not shared.any(), f"the masks of split {index} overlap at node {shared.argmax()}")
    return stacked


def with_columns(graph: Graph) -> Graph:
    """The features as a typed column, so that a run encodes the graph like an imported one."""
    given = (Column("x", "matrix", graph.features),) if graph.features.shape[1] else ()
    return replace(graph, columns=given)


def _check_numbers(matrix: Any, what: str) -> None:
    require(matrix.dtype.kind in "biuf", f"{what} must hold real numbers, not {matrix.dtype}")
    if sp.issparse(matrix) and matrix.format != "coo":
        try:
            matrix.check_format(full_check=True)
        except ValueError as error:
            raise ValueError(f"the sparse indices of {what} are invalid ({error})") from error
