"""How lately, and how much of late, each node has had edges.

Time is counted in edges: an edge's age is the share of the graph's edges that are later.
"""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.link_periods import edge_ages

HALF_LIVES = (0.005, 0.03, 0.15)
RECENT = HALF_LIVES[1]
ACTIVITY_WIDTH = 2 * (len(HALF_LIVES) + 2)


def aged_edges(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the edge table's rows, and their ages. An undirected row runs both ways."""

    def build() -> tuple[np.ndarray, np.ndarray]:
        assert graph.edge_table is not None
        ends, ages = graph.edge_table.ends, edge_ages(graph)
        return (ends, ages) if graph.directed else (np.hstack([ends, ends[::-1]]), np.tile(ages, 2))

    return graph.memo("aged edges", build)


def recent_edges(graph: Graph, half_life: float = RECENT) -> sp.csr_array:
    """Each row counts 1 when new, and half as much with each half-life."""
    ends, ages = aged_edges(graph)
    return sp.csr_array((0.5 ** (ages / half_life), tuple(ends)), shape=graph.adjacency.shape)


def youngest(nodes: np.ndarray, ages: np.ndarray, count: int) -> np.ndarray:
    """Per node, the least of its ages, or 1 if it has none."""
    least = np.ones(count)
    np.minimum.at(least, nodes, ages)
    return least


def activity(graph: Graph) -> np.ndarray:
    """float32 (nodes, ACTIVITY_WIDTH), of a node's outgoing and then its incoming edges.

    On log scales: how new its latest edge is, how new its first, and its count per half-life.
    """

    def build() -> np.ndarray:
        ends, ages = aged_edges(graph)
        found, weights = [], [0.5 ** (ages / half_life) for half_life in HALF_LIVES]
        for nodes in ends:
            last, first = (
                youngest(nodes, ages, graph.nodes),
                1 - youngest(nodes, 1 - ages, graph.nodes),
            )
            found += [-np.log(age + 0.001) / 4 for age in (last, np.maximum(first, last))]
            found += [np.log1p(np.bincount(nodes, own, graph.nodes)) for own in weights]
        return np.column_stack(found).astype(np.float32)

    return graph.memo("activity", build)
