"""Feature matrices, and the plain way from columns to one: scaled numbers and indicators."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column

Features: TypeAlias = sp.csr_array | np.ndarray
Entry = dict[str, Any]
"""How one column is encoded, as JSON."""

# Above this share of non-zeros a dense product beats a sparse one.
MAX_SPARSE_DENSITY = 0.15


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


def joined(blocks: Sequence[Any], nodes: int) -> Features:
    """Dense and sparse blocks, side by side."""
    if not blocks:
        return np.zeros((nodes, 0), np.float32)
    if any(map(sp.issparse, blocks)):
        return compact_features(sp.hstack([sp.csr_array(block) for block in blocks], format="csr"))
    return compact_features(blocks[0] if len(blocks) == 1 else np.hstack(blocks))


def plain_features(columns: Sequence[Column], nodes: int) -> Features:
    """What other programs are given as `x`. Free text is left out."""
    usable = [column for column in columns if column.kind != "text"]
    return joined([plain_block(plain_entry(column), column) for column in usable], nodes)


def plain_entry(column: Column) -> Entry:
    entry: Entry = {"name": column.name, "kind": column.kind}
    if column.kind == "matrix":
        return entry | {"width": int(column.values.shape[1])}
    if column.kind == "category":
        return entry | {"categories": list(column.categories)}
    known = column.values[~np.isnan(column.values)]
    gaps, known = len(known) < len(column.values), known if len(known) else np.zeros(1)
    constant = known.min() == known.max()
    return entry | {
        "mean": float(known[0] if constant else known.mean()),
        "scale": 1.0 if constant else float(known.std()) or 1.0,
        "gaps": gaps,
    }


def plain_block(entry: Entry, column: Column) -> Any:
    """A category that `entry` does not list sets no indicator."""
    values = column.values
    if entry["kind"] == "matrix":
        return values
    if entry["kind"] == "category":
        index = {category: code for code, category in enumerate(entry["categories"])}
        codes = np.array([*(index.get(name, -1) for name in column.categories), -1])[values]
        rows = np.flatnonzero(codes >= 0)
        ones = np.ones(len(rows), np.float32)
        return sp.csr_array((ones, (rows, codes[rows])), shape=(len(codes), len(index)))
    gaps = np.isnan(values)
    scaled = np.where(gaps, 0, (values - entry["mean"]) / entry["scale"])
    return np.column_stack([scaled, gaps] if entry["gaps"] else [scaled]).astype(np.float32)
