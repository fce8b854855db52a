"""Which classes a graph's edges join, and the single numbers that sum that up.

Everything here counts the stored edges between two labelled nodes, self-loops included.
"""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.operators import with_loops

MEASURES = ("node", "edge", "class", "adjusted", "informativeness")


def measures(graph: Graph) -> dict[str, float | None]:
    """Eq. 4 to 8 of the heterophily survey. None where one is undefined, as without two classes.

    `node` and `class` look at out-neighbours. `adjusted` and `informativeness` are defined on
    undirected graphs, so they see every edge from both of its ends.
    """
    found: dict[str, float | None] = dict.fromkeys(MEASURES)
    if graph.label_kind != "class":
        return found
    neighbours = _neighbour_classes(graph.adjacency, graph.labels)
    if not neighbours.nnz:
        return found
    counts = _by_class(neighbours, graph.labels)
    alike = neighbours.multiply(_membership(graph.labels)).sum(axis=1)
    degrees = neighbours.sum(axis=1)
    found["node"] = float(np.mean(alike[degrees > 0] / degrees[degrees > 0]))
    found["edge"] = edge = float(counts.trace() / counts.sum())

    sizes = np.bincount(graph.labels[graph.labels != UNLABELLED])
    if (classes := np.count_nonzero(sizes)) > 1:
        within = counts.diagonal() / np.maximum(counts.sum(axis=1), 1)
        found["class"] = float(np.maximum(within - sizes / sizes.sum(), 0).sum() / (classes - 1))

    joint = (counts + counts.T) / (2 * counts.sum())
    ends = joint.sum(axis=1)
    if np.count_nonzero(ends) > 1:
        chance = float(ends @ ends)
        found["adjusted"] = (edge - chance) / (1 - chance)
        # H(u | v) = H(u, v) - H(v), and both ends have the same distribution.
        found["informativeness"] = max(0.0, 2 - _entropy(joint.data) / _entropy(ends))
    return found


def class_matrix(adjacency: sp.csr_array, labels: np.ndarray, classes: int) -> np.ndarray:
    """Row i, column j: the share of edges that run from class i to class j. Zeros if none does."""
    counts = _by_class(_neighbour_classes(adjacency, labels), labels)
    counts.resize((classes, classes))
    return counts.toarray() / max(counts.sum(), 1)


def by_row(matrix: np.ndarray) -> np.ndarray:
    """Each row scaled to sum to one; a row of zeros stays."""
    sums = matrix.sum(axis=1, keepdims=True)
    return np.divide(matrix, sums, out=np.zeros_like(matrix), where=sums > 0)


def reciprocity(adjacency: sp.csr_array) -> float | None:
    """The share of edges, self-loops aside, whose reverse is an edge too."""
    links = with_loops(adjacency, "drop")
    return links.multiply(links.T).nnz / links.nnz if links.nnz else None


def _membership(labels: np.ndarray) -> sp.csr_array:
    """(nodes, classes), one-hot; an unlabelled node's row is empty."""
    nodes = np.flatnonzero(labels != UNLABELLED).astype(np.int32)
    shape = (len(labels), int(labels.max(initial=0)) + 1)
    ones = np.ones(len(nodes), np.float32)
    return sp.csr_array((ones, (nodes, labels[nodes].astype(np.int32))), shape=shape)


def _neighbour_classes(adjacency: sp.csr_array, labels: np.ndarray) -> sp.csr_array:
    """(nodes, classes): how many out-neighbours of each class a labelled node has."""
    labelled = sp.diags_array((labels != UNLABELLED).astype(np.float64), format="csr")
    return labelled @ (adjacency @ _membership(labels))


def _by_class(neighbours: sp.csr_array, labels: np.ndarray) -> sp.csr_array:
    return _membership(labels).T.tocsr() @ neighbours


def _entropy(shares: np.ndarray) -> float:
    shares = shares[shares > 0]
    return float(-shares @ np.log(shares))
