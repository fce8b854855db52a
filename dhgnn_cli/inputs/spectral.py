"""Where a node lies in the graph: the leading singular vectors of the normalised adjacency."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.heuristics import unit_features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.inputs.neighbours import by_id, packed_ids
from dhgnn_cli.weights import Weights

RANK = 32
SPARE_RANK = 8
ITERATIONS = 6


def leading_vectors(matrix: sp.csr_array | np.ndarray, rank: int, iterations: int) -> np.ndarray:
    """float32 (columns, at most `rank`): right singular vectors, by subspace iteration."""
    shape = (matrix.shape[1], rank + SPARE_RANK)
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(iterations):
        basis = matrix.T @ (matrix @ basis)
        sizes, axes = _axes(basis)
        basis = basis @ (axes / sizes)
    return np.asarray(basis @ _axes(matrix @ basis)[1][:, :rank])


def fit_spectral(graph: Graph) -> Weights | None:
    if not graph.adjacency.nnz:
        return None
    # Without this addition to the degrees, each small component would take a vector for itself.
    damping = graph.adjacency.nnz / np.count_nonzero(np.diff(graph.adjacency.indptr))
    vectors = leading_vectors(_normalised(graph, damping), RANK, ITERATIONS)
    read = np.unique(graph.adjacency.indices)
    arrays = {"vectors": vectors[read].astype(np.float16), "ids": packed_ids(graph, read)}
    return Weights(arrays, {"damping": damping})


def spectral(fitted: Weights, graph: Graph) -> np.ndarray:
    """float32: a vector of length 1 as a source and, in a directed graph, another as a target.

    The first is summed from the stored vectors of the node's targets, which are found by their ids,
    and the second from its sources' first. So a new node is placed just as the others are.
    """
    stored = fitted.arrays["vectors"]
    vectors = by_id(graph, fitted.arrays["ids"], len(stored)) @ stored.astype(np.float32)
    matrix = _normalised(graph, fitted.notes["damping"])
    sides = [matrix @ vectors]
    if graph.directed:
        sides.append(matrix.T @ sides[0])
    return np.hstack([unit_features(side) for side in sides])


def _axes(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Singular values and right vectors, largest first, without those that rounding made."""
    squares, axes = np.linalg.eigh((tall.T @ tall).astype(float))
    kept = np.flatnonzero(squares > 1e-6 * squares.max(initial=0))[::-1]
    return np.sqrt(squares[kept]).astype(np.float32), axes[:, kept].astype(np.float32)


def _normalised(graph: Graph, damping: float) -> sp.csr_array:
    out, into = (
        sp.diags_array((graph.adjacency.sum(axis) + np.float32(damping)) ** -0.5) for axis in (1, 0)
    )
    return sp.csr_array(out @ graph.adjacency @ into)
