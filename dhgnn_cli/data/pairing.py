"""Which pairs of a graph's nodes could be links, and whether a link's two directions are one fact.

Ignoring either makes the link task trivial: a held-out edge is given away by its reverse, and a
negative that joins two items is told from a purchase without learning anything.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.edges import EdgeSet, edge_list
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented, with_loops

MUTUAL_SHARE = 0.95
# Every tree splits into two sets. So many independent cycles are all even by a chance of 2⁻¹⁰.
MANY_CYCLES = 10
PROBED_NODES = 16


@dataclass(frozen=True)
class Pairing:
    sources: np.ndarray
    targets: np.ndarray
    """Sorted nodes. Without `two_sets` both are the same."""
    mutual: bool = False
    """Whether the two directions of a pair are held out and hidden together."""
    two_sets: bool = False

    def among(self, kept: np.ndarray) -> "Pairing":
        sources, targets = (nodes[kept[nodes]] for nodes in (self.sources, self.targets))
        return replace(self, sources=sources, targets=targets)

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        return np.stack([random.choice(nodes, count) for nodes in (self.sources, self.targets)])

    def forward(self, pairs: np.ndarray) -> np.ndarray:
        """With the end in the sources' set first."""
        return np.where(np.isin(pairs[0], self.targets), pairs[::-1], pairs)

    def links(self, adjacency: sp.csr_array) -> np.ndarray:
        """The edges without self-loops. A mutual pair comes once, with its lower end first."""
        edges = edge_list(oriented(adjacency, "undirected") if self.mutual else adjacency)
        return edges[:, edges[0] < edges[1] if self.mutual else edges[0] != edges[1]]

    def as_asked(
        self, links: np.ndarray, edges: EdgeSet, random: np.random.Generator | np.random.RandomState
    ) -> np.ndarray:
        """Mutual `links` in a direction that exists, and a random one where both do."""
        turn = np.less(random.random(links.shape[1]), 0.5)
        if self.two_sets:
            return self.forward(links)
        turn = edges.holds(links[::-1]) & (turn | ~edges.holds(links))
        return np.where(turn, links[::-1], links)

    @property
    def near_steps(self) -> tuple[int, ...]:
        """The lengths of the short walks that can end at a new link."""
        return (3,) if self.two_sets else (2, 3)


def pairing_of(graph: Graph) -> Pairing:
    return graph.memo("pairing", lambda: _pairing(graph))


def _pairing(graph: Graph) -> Pairing:
    adjacency = with_loops(graph.adjacency, "drop")
    mutual = (
        not graph.directed or adjacency.multiply(adjacency.T).nnz >= MUTUAL_SHARE * adjacency.nnz
    )
    sends = np.diff(adjacency.indptr) > 0
    receives = np.bincount(adjacency.indices, minlength=graph.nodes) > 0
    sets = None
    if graph.sides is not None:
        sets = ~graph.sides, graph.sides
        # Between declared sets, an edge that is stored backwards is the same kind of link.
        mutual = mutual or bool((sends & graph.sides).any())
    elif not (sends & receives).any():
        sets = sends, receives
    elif mutual:
        sets = _two_colours(oriented(adjacency, "undirected"))
    if sets is None:
        nodes = np.arange(graph.nodes)
        return Pairing(nodes, nodes, mutual)
    return Pairing(np.flatnonzero(sets[0]), np.flatnonzero(sets[1]), mutual, two_sets=True)


def _two_colours(both_ways: sp.csr_array) -> tuple[np.ndarray, np.ndarray] | None:
    """The sets of a graph with many cycles, all even. A component's first node is a source."""
    nodes, degrees = both_ways.shape[0], np.diff(both_ways.indptr)
    # Most graphs are dismissed at once, by a triangle at one of their hubs.
    hubs = both_ways[np.argsort(degrees)[-PROBED_NODES:]]
    if (hubs @ both_ways).multiply(hubs).nnz:
        return None
    from scipy.sparse import csgraph

    # With two copies of each node, and edges that change copy, an odd cycle joins a node's copies.
    cover = sp.block_array([[None, both_ways], [both_ways, None]], format="csr")
    count, component = csgraph.connected_components(cover, directed=False)
    first_node = np.unique(component, return_index=True)[1][component]
    own, other = first_node[:nodes], first_node[nodes:]
    if (own == other).any() or both_ways.nnz // 2 - nodes + count // 2 < MANY_CYCLES:
        return None
    return (own < other) & (degrees > 0), own > other
