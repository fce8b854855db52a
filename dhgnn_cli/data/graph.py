"""The graph that every command works on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

Features: TypeAlias = sp.csr_array | np.ndarray

UNLABELLED = -1
# Above this share of non-zeros a dense product beats a sparse one.
MAX_SPARSE_DENSITY = 0.15


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    features: Features
    """(nodes, features), float32. A dense array may be memory-mapped."""
    adjacency: sp.csr_array
    """Row = source, every value 1, as `adjacency_from_edges` builds it."""
    labels: np.ndarray
    """int64 indices into `class_names`, or UNLABELLED."""
    class_names: tuple[str, ...]
    directed: bool = True
    """If false, `adjacency` holds both directions of every edge."""
    masks: np.ndarray | None = None
    """The graph's own splits: bool (splits, 3, nodes) for training, validation and test."""
    metric: str = "accuracy"
    """The node task's headline metric: `accuracy` or `auc`."""
    ids: np.ndarray | None = None
    """The user's node ids as text. Without them a node's id is its position."""
    encoding: dict[str, Any] | None = None
    """How `import` turned columns into features; plain JSON."""

    @property
    def nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def edges(self) -> int:
        """An undirected edge counts once."""
        if self.directed:
            return int(self.adjacency.nnz)
        return int(self.adjacency.nnz + np.count_nonzero(self.adjacency.diagonal())) // 2

    @cached_property
    def hash(self) -> str:
        """Of everything that a result depends on, so not of names or ids."""
        x = self.features
        arrays = [x] if isinstance(x, np.ndarray) else [x.indptr, x.indices, x.data]
        arrays += [self.adjacency.indptr, self.adjacency.indices, self.labels]
        arrays += [np.array([self.directed, x.shape[1], len(self.class_names)])]
        return hash_arrays(*arrays, *([] if self.masks is None else [self.masks]))

    def statistics(self) -> dict[str, Any]:
        """The paper's Table 1. Edge homophily is None without an edge between labelled nodes."""
        source = np.repeat(self.labels, np.diff(self.adjacency.indptr))
        target = self.labels[self.adjacency.indices]
        agree = (source == target)[(source != UNLABELLED) & (target != UNLABELLED)]
        return {
            "nodes": self.nodes,
            "edges": self.edges,
            "features": int(self.features.shape[1]),
            "classes": len(self.class_names),
            "edge_homophily": float(agree.mean()) if len(agree) else None,
            "directed": self.directed,
        }


def hash_arrays(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        # SciPy chooses the width of its indices; a hash must not depend on that choice.
        dtype = np.int64 if array.dtype.kind in "iu" else array.dtype
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array, dtype=dtype).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:16]


def adjacency_from_edges(
    source: np.ndarray, target: np.ndarray, nodes: int, *, undirected: bool = False
) -> sp.csr_array:
    """Sorted columns, no repeated edge, every value 1."""
    if undirected:
        source, target = np.concatenate([source, target]), np.concatenate([target, source])
    ends = (source.astype(np.int32, copy=False), target.astype(np.int32, copy=False))
    adjacency = sp.csr_array((np.ones(len(source), np.float32), ends), shape=(nodes, nodes))
    adjacency.data[:] = 1
    return adjacency


def compact_features(features: Any) -> Features:
    """Float32, sparse or dense by density, whichever way it came."""
    if sp.issparse(features):
        sparse = sp.csr_array(features, dtype=np.float32)
        sparse.sum_duplicates()
        sparse.eliminate_zeros()
        dense_enough = sparse.nnz > MAX_SPARSE_DENSITY * np.prod(sparse.shape, dtype=float)
        return sparse.toarray() if dense_enough else sparse
    dense = np.ascontiguousarray(features, dtype=np.float32)
    return (
        dense if np.count_nonzero(dense) > MAX_SPARSE_DENSITY * dense.size else sp.csr_array(dense)
    )
