"""An edge table's rows in one order whatever the file's, and whether they have a direction."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column, EdgeTable


def one_way_rows(table: EdgeTable, adjacency: sp.csr_array) -> EdgeTable | None:
    """If every edge is given both ways, with the same values: the rows of one direction."""
    incoming = np.bincount(adjacency.indices, minlength=adjacency.shape[0])
    if not np.array_equal(incoming, np.diff(adjacency.indptr)):
        return None
    mirror = adjacency.T.tocsr()
    source, target = table.ends
    if not np.array_equal(adjacency.indices, mirror.indices) or (source == target).all():
        return None
    keys = [_pair_keys(np.sort(table.ends, axis=0)), *map(_ranks, table.columns)]
    order = np.lexsort(keys[::-1])
    starts = np.r_[True, np.any([np.diff(key[order]) != 0 for key in keys], axis=0)]
    alike = np.empty(len(order), np.int64)
    alike[order] = np.cumsum(starts) - 1
    forward, backward = (np.bincount(alike, way) for way in (source <= target, source >= target))
    if not (forward.all() and backward.all()):
        return None
    # Where one direction repeats a row more often, its count is the edge's.
    kept = np.where((forward >= backward)[alike], source <= target, source >= target)
    return table.take(np.flatnonzero(kept))


def canonical(table: EdgeTable, *, either_way: bool) -> EdgeTable:
    """Sorted by source, target and then values. `either_way` puts the lower end first."""
    if either_way:
        table = replace(table, ends=np.sort(table.ends, axis=0))
    keys = _pair_keys(table.ends)
    if not table.columns:
        keys.sort()
        return EdgeTable(np.stack([(keys >> 32).astype(np.int32), keys.astype(np.int32)]))
    order = np.argsort(keys)
    keys = keys[order]
    same = keys[1:] == keys[:-1]
    tied = np.flatnonzero(np.r_[False, same] | np.r_[same, False])
    if len(tied):
        ranks = [_ranks(column.take(order[tied])) for column in table.columns]
        order[tied] = order[tied][np.lexsort([*ranks[::-1], keys[tied]])]
    table = table.take(order)
    return replace(table, ends=np.ascontiguousarray(table.ends))


def _pair_keys(ends: np.ndarray) -> np.ndarray:
    return ends[0].astype(np.int64) << 32 | ends[1]


def _ranks(column: Column) -> np.ndarray:
    """Whole numbers that are equal where the values are, gaps included."""
    values = column.values.toarray() if sp.issparse(column.values) else column.values
    axis = 0 if column.kind == "matrix" else None
    return np.unique(values, axis=axis, return_inverse=True)[1].reshape(-1)
