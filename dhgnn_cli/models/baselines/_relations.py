"""Several adjacency matrices on the same nodes, applied in one sparse product."""

import numpy as np
import scipy.sparse as sp


def interleaved(
    rows: np.ndarray,
    columns: np.ndarray,
    kinds: np.ndarray,
    weights: np.ndarray,
    size: tuple[int, int],
) -> sp.csr_array:
    """For `size` = (n, R): the nR × nR matrix with entry (i, j) of relation r at (iR + r, jR + r).

    An n × Rh array with h columns per relation is, without a copy, the nR × h array it acts on.
    """
    nodes, relations = size
    ends = tuple(end.astype(np.int64) * relations + kinds for end in (rows, columns))
    return sp.csr_array((weights, ends), shape=(nodes * relations,) * 2)
