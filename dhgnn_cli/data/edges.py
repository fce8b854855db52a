"""Edges as pairs, and asking whether pairs are edges."""

import numpy as np
import scipy.sparse as sp


def edge_list(adjacency: sp.csr_array) -> np.ndarray:
    """(2, edges) of source and target, in the matrix's own order."""
    sources = np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))
    return np.stack([sources, adjacency.indices])


class EdgeSet:
    def __init__(self, adjacency: sp.csr_array) -> None:
        self._nodes = adjacency.shape[0]
        # The last key is above any pair's, so that a search always lands on one.
        self._keys = np.append(np.sort(self.keys_of(edge_list(adjacency))), self._nodes**2)

    def keys_of(self, pairs: np.ndarray) -> np.ndarray:
        return pairs[0].astype(np.int64) * self._nodes + pairs[1]

    def positions(self, pairs: np.ndarray) -> np.ndarray:
        """Where these edges stand in the sorted edge list."""
        return np.searchsorted(self._keys, self.keys_of(pairs))

    def holds(self, pairs: np.ndarray) -> np.ndarray:
        return self._keys[self.positions(pairs)] == self.keys_of(pairs)


def walk_ends(
    adjacency: sp.csr_array,
    sources: np.ndarray,
    random: np.random.Generator,
    steps: tuple[int, ...],
) -> np.ndarray:
    """Where random walks of one of these lengths end. A walk stops at a node without edges."""
    lengths, ends = random.choice(steps, len(sources)), sources.copy()
    for step in range(max(steps)):
        first, last = adjacency.indptr[ends], adjacency.indptr[ends + 1]
        moving = (step < lengths) & (first < last)
        ends[moving] = adjacency.indices[random.integers(first[moving], last[moving])]
    return ends
