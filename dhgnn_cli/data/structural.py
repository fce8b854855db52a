"""Features for a graph that has none, from its edges alone."""

import numpy as np
import scipy.sparse as sp

DEGREE_BINS = 8


def structural_features(adjacency: sp.csr_array) -> np.ndarray:
    """float32 (nodes, 26). A row depends only on the edges within two hops of its node.

    With d = log(1 + degree), first for outgoing and then for incoming edges: d; the mean of the
    neighbours' outgoing d and of their incoming d; the share of edges that are returned; and an
    indicator of the degree among 0, 1, 2–3, 4–7, …, 64 or more. Last come a self-loop and a 1.
    The scales are fixed, so trained weights still fit after the graph has grown.
    """
    degrees = np.column_stack([adjacency.sum(axis=1), adjacency.sum(axis=0)])
    logs = np.log1p(degrees, dtype=np.float64)
    returned = adjacency.multiply(adjacency.T).sum(axis=1)
    blocks = []
    for side, neighbours in enumerate((adjacency, adjacency.T)):
        degree = degrees[:, side]
        means = np.column_stack([neighbours @ logs, returned]) / np.maximum(degree, 1)[:, None]
        bins = np.minimum(np.frexp(degree)[1], DEGREE_BINS - 1)
        blocks += [logs[:, side], means, np.eye(DEGREE_BINS, dtype=np.float32)[bins]]
    blocks += [adjacency.diagonal(), np.ones(len(logs))]
    return np.hstack([block.reshape(len(logs), -1) for block in blocks], dtype=np.float32)
