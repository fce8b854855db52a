"""WRGNN's relations, which join nodes whose surroundings have similar degrees."""

import math
from functools import cache
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp

from dhgnn_cli.compiling import compiling
from dhgnn_cli.errors import UserError
from dhgnn_cli.models.baselines._relations import interleaved
from dhgnn_cli.models.view import View

BLOCK = 256
MAX_NODES = 200_000
MAX_STEPS = 3e10
# A smaller share of a sum of 1 is lost in float32, and its products would be slow subnormals.
NEGLIGIBLE = 1e-12


def similar_degree_pairs(degrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node with the log₂ n that follow it in order of degree."""
    # Ties fall at random: a file sorted by class must not give its labels away through node order.
    shuffled = np.random.default_rng(0).permutation(len(degrees))
    order = shuffled[np.argsort(degrees[shuffled], kind="stable")]
    gaps = range(1, math.ceil(math.log2(len(degrees) + 1)) + 1)
    return (
        np.concatenate([order[:-gap] for gap in gaps]),
        np.concatenate([order[gap:] for gap in gaps]),
    )


def ring_histograms(undirected: sp.csr_array, ranks: np.ndarray, rings: int) -> list[sp.csr_array]:
    """Entry (i, k) of matrix t counts the nodes of rank k at distance exactly t from i."""
    nodes = len(ranks)
    by_rank = sp.csr_array((np.ones(nodes, np.float32), (np.arange(nodes), ranks)))
    steps = undirected.astype(bool)
    blocks: list[list[sp.csr_array]] = [[] for _ in range(1, rings)]
    for start in range(0, nodes, BLOCK):
        seen = ring = sp.eye_array(min(BLOCK, nodes - start), nodes, k=start, dtype=bool).tocsr()
        for parts in blocks:
            ring = (ring @ steps) > seen
            seen = seen + ring
            parts.append(ring @ by_rank)
    return [by_rank, *(sp.vstack(parts, format="csr").sorted_indices() for parts in blocks)]


def _warping_distances(
    starts: np.ndarray,
    degrees: np.ndarray,
    runs: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    """Dynamic time warping between CSR rows of (degree, run length); infinite if one is empty."""
    distances = np.full(len(first), np.inf)
    sizes = degrees + 0.5
    inverses = 1 / sizes
    for pair in range(len(first)):
        left, right = first[pair], second[pair]
        offset, length = starts[right], starts[right + 1] - starts[right]
        if length == 0:
            continue
        best = np.full(length, np.inf)
        for a in range(starts[left], starts[left + 1]):
            diagonal = 0.0 if a == starts[left] else np.inf
            before = np.inf
            for place in range(length):
                b = offset + place
                ratio = max(sizes[a] * inverses[b], sizes[b] * inverses[a])
                above = best[place]
                before = (ratio - 1) * max(runs[a], runs[b]) + min(min(above, diagonal), before)
                best[place], diagonal = before, above
        distances[pair] = best[-1]
    return distances


@cache
def _warping_kernel() -> Any:
    signature = "float64[::1](int64[::1], int64[::1], float32[::1], int64[::1], int64[::1])"
    with compiling():
        return numba.njit(signature, cache=True)(_warping_distances)


def check_work(
    undirected: sp.csr_array, pairs: tuple[np.ndarray, np.ndarray], distinct: int, rings: int
) -> None:
    """Walks of length t bound both the search for ring t and its number of distinct degrees."""
    walks, steps = np.ones(undirected.shape[0]), 0.0
    for _ in range(1, rings):
        walks = np.minimum(undirected @ walks, undirected.nnz)
        lengths = np.minimum(walks, distinct)
        steps += walks.sum() + lengths[pairs[0]] @ lengths[pairs[1]]
    if steps > MAX_STEPS:
        raise UserError(
            f"This graph is too dense for wrgnn to compare {rings} rings of neighbours.",
            f"Try --set rings={rings - 1}, or another --model.",
        )


def structural_operator(view: View, rings: int) -> sp.csr_array:
    """Interleaved weights w_ij, j sending to i: relation t < `rings` by ring, then the edges."""
    if view.nodes > MAX_NODES:
        raise UserError(f"wrgnn takes up to {MAX_NODES:,} nodes.", "Choose another --model.")
    undirected = view.matrix("undirected", loops="drop")
    degrees, ranks = np.unique(np.diff(undirected.indptr), return_inverse=True)
    first, second = similar_degree_pairs(ranks)
    check_work(undirected, (first, second), len(degrees), rings)

    parts = []
    distances = np.zeros(len(first))
    for kind, histogram in enumerate(ring_histograms(undirected, ranks, rings)):
        starts, sizes = (a.astype(np.int64) for a in (histogram.indptr, degrees[histogram.indices]))
        distances += _warping_kernel()(starts, sizes, histogram.data, first, second)
        comparable = np.isfinite(distances)
        first, second, distances = first[comparable], second[comparable], distances[comparable]
        rows, columns = np.concatenate([first, second]), np.concatenate([second, first])
        weights = sender_shares(columns, np.tile(distances, 2), view.nodes)
        parts.append((rows, columns, np.full(len(rows), kind), weights))
    edges = undirected.tocoo()
    parts.append((edges.row, edges.col, np.full(edges.nnz, rings), edges.data))
    rows, columns, kinds, weights = map(np.concatenate, zip(*parts, strict=True))
    return interleaved(rows, columns, kinds, weights, (view.nodes, rings + 1))


def sender_shares(senders: np.ndarray, distances: np.ndarray, nodes: int) -> np.ndarray:
    """exp(−distance), scaled to sum to 1 for each sender."""
    least = np.full(nodes, np.inf)
    np.minimum.at(least, senders, distances)
    weights = np.exp(least[senders] - distances)
    shares = weights / np.bincount(senders, weights, nodes)[senders]
    return np.where(shares > NEGLIGIBLE, shares, 0)
