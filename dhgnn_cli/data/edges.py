"""Edges as pairs, asking whether pairs are edges, and random walks along them."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp


def edge_list(adjacency: sp.csr_array) -> np.ndarray:
    """(2, edges) of source and target, in the matrix's own order."""
    sources = np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))
    return np.stack([sources, adjacency.indices])


class EdgeSet:
    def __init__(self, adjacency: sp.csr_array) -> None:
        self._nodes = adjacency.shape[0]
        keys = self.keys_of(edge_list(adjacency))
        # The last key is above any pair's, so that a search always lands on one.
        self._keys = np.append(keys, self._nodes**2)
        if not adjacency.has_sorted_indices:
            self._keys.sort()

    def keys_of(self, pairs: np.ndarray) -> np.ndarray:
        return pairs[0].astype(np.int64) * self._nodes + pairs[1]

    def positions(self, pairs: np.ndarray) -> np.ndarray:
        """Where these edges stand in the sorted edge list."""
        keys = self.keys_of(pairs)
        # In order, one search finds in cache what the last has read.
        order, found = np.argsort(keys), np.empty(len(keys), np.int64)
        found[order] = np.searchsorted(self._keys, keys[order])
        return found

    def holds(self, pairs: np.ndarray) -> np.ndarray:
        return self._keys[self.positions(pairs)] == self.keys_of(pairs)


def walk(
    links: sp.csr_array, starts: np.ndarray, hops: int | np.ndarray, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """After each step: the positions in `starts` of the walks still going, and where they are.

    `hops` is one length, or one per walk. A walk also stops at a node without edges.
    """
    lengths = np.broadcast_to(hops, len(starts))
    walkers, ends = np.arange(len(starts)), starts
    for step in range(np.max(hops, initial=0)):
        first, last = links.indptr[ends], links.indptr[ends + 1]
        going = (step < lengths[walkers]) & (first < last)
        walkers, ends = walkers[going], links.indices[random.integers(first[going], last[going])]
        yield walkers, ends


def walk_ends(
    links: sp.csr_array, sources: np.ndarray, random: np.random.Generator, steps: tuple[int, ...]
) -> np.ndarray:
    """Where random walks of one of these lengths end."""
    ends = sources.copy()
    for walkers, reached in walk(links, sources, random.choice(steps, len(sources)), random):
        ends[walkers] = reached
    return ends
