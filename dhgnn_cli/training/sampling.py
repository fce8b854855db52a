"""The pairs of one link epoch, drawn from the training edges and nothing else."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.edges import EdgeSet, edge_list, walk_ends
from dhgnn_cli.data.operators import oriented


@dataclass(frozen=True)
class PairBatch:
    pairs: np.ndarray
    """The edges, then the non-edges."""
    edges: int
    visible: sp.csr_array | None
    """The adjacency without those edges, if they are hidden."""


class PairSampler:
    def __init__(
        self, adjacency: sp.csr_array, nodes: np.ndarray, directed: bool, settings: Any
    ) -> None:
        self._adjacency, self._nodes, self._directed = adjacency, nodes, directed
        self._settings = settings
        self._edges, self._known = edge_list(adjacency), EdgeSet(adjacency)
        self._one_way = ~self._known.holds(self._edges[::-1])
        self._both_ways = oriented(adjacency, "undirected")

    def draw(self, random: np.random.Generator, may_hide: bool, whole_share: bool) -> PairBatch:
        s, total = self._settings, self._edges.shape[1]
        hides = may_hide and s.hide_edges > 0
        # An undirected edge is stored twice, and hiding takes both.
        share = s.hide_edges / (1 if self._directed else 2) if hides else 1
        count = max(1, round(share * total))
        if not whole_share:
            count = min(count, max(s.link_batch, len(self._nodes) // 10))
        chosen = np.sort(random.choice(total, count, replace=False, shuffle=False))
        edges = self._edges[:, chosen]

        one_way = random.permutation(np.flatnonzero(self._one_way[chosen]))
        turned = edges[::-1, one_way[: round(s.reversed_negatives * count)]]
        sources = random.choice(edges[0], round(s.hard_negatives * count))
        near = np.stack([sources, walk_ends(self._both_ways, sources, random, steps=(2, 3))])
        uniform = random.choice(self._nodes, (2, max(1, count - turned.shape[1] - near.shape[1])))
        drawn = np.hstack([near, uniform])
        drawn = drawn[:, (drawn[0] != drawn[1]) & ~self._known.holds(drawn)]
        visible = self._without(chosen) if hides else None
        return PairBatch(np.hstack([edges, turned, drawn]), count, visible)

    def _without(self, chosen: np.ndarray) -> sp.csr_array:
        visible = self._adjacency.copy()
        visible.data[chosen] = 0
        if not self._directed:
            visible.data[self._known.positions(self._edges[::-1, chosen])] = 0
        visible.eliminate_zeros()
        return visible
