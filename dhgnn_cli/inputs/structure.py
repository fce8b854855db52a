"""What the edges alone say of a node's importance and surroundings."""

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented, scaled
from dhgnn_cli.weights import Weights

DAMPING = 0.85
RANK_STEPS = 12


def fit_structure(graph: Graph) -> Weights | None:
    return Weights() if graph.adjacency.nnz else None


def structure(fitted: Weights, graph: Graph) -> np.ndarray:
    """float32, and the same whatever happens in another component.

    A self-loop, and the logs of the degrees: outgoing and, in a directed graph, incoming, either
    way and returned. Then for each direction the log of PageRank, the share of returned edges, and
    the neighbours' mean log degrees (NaN without neighbours).
    """
    out = graph.adjacency
    sides, degrees = [out], [out.sum(axis=1)]
    if graph.directed:
        sides.append(oriented(out, "in"))
        returned, into = out.multiply(sides[1]).sum(axis=1), out.sum(axis=0)
        degrees += [into, degrees[0] + into - returned, returned]
    logs = np.log1p(np.column_stack(degrees))
    found = [out.diagonal(), *logs.T]
    for side, degree in zip(sides, degrees, strict=False):
        step, rank = scaled(side, 1, 0).T, np.ones(graph.nodes, np.float32)
        for _ in range(RANK_STEPS):
            rank = 1 + DAMPING * (step @ rank)
        count = np.where(degree > 0, degree, np.nan)
        found += [np.log(rank), *((side @ logs[:, :2]).T / count)]
        found += [degrees[3] / count] if graph.directed else []
    return np.column_stack(found).astype(np.float32)
