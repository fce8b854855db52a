"""Training, validation and test edges. They depend on the graph and the split's number alone."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.edges import EdgeSet, edge_list
from dhgnn_cli.data.graph import Graph, adjacency_from_edges, hash_arrays
from dhgnn_cli.errors import UserError

VALIDATION_EDGES, TEST_EDGES = 0.05, 0.15


@dataclass(frozen=True)
class HeldOut:
    """Pairs are (2, count) arrays of source and target."""

    edges: np.ndarray
    non_edges: np.ndarray


@dataclass(frozen=True)
class LinkSplit:
    train: np.ndarray
    val: HeldOut
    test: HeldOut
    nodes: np.ndarray
    """The nodes that pairs are drawn among."""

    @property
    def hash(self) -> str:
        parts = (self.val.edges, self.val.non_edges, self.test.edges, self.test.non_edges)
        return hash_arrays(self.train, *parts)


def link_split(graph: Graph, index: int, protocol: str = "standard") -> LinkSplit:
    random = np.random.RandomState(index)
    edges = edge_list(graph.adjacency)
    edges = edges[:, edges[0] != edges[1] if graph.directed else edges[0] < edges[1]]
    nodes = np.arange(graph.nodes)
    edges = edges[:, random.permutation(edges.shape[1])]
    spare = edges.shape[1]
    if protocol == "dirlinkbench":
        nodes, edges, spare = _connected_training(edges, graph.nodes)
    val, test = (int(share * edges.shape[1]) for share in (VALIDATION_EDGES, TEST_EDGES))
    if val == 0 or val + test > spare:
        raise UserError(
            f"{graph.name} has too few edges to hold a fifth of them out.",
            "The link task needs 20 or more; link_protocol=dirlinkbench needs that fifth outside"
            " a spanning tree.",
        )
    non_edges = _non_edges(graph, nodes, forbidden_pairs(graph, protocol), val + test, random)
    return LinkSplit(
        edges[:, val + test :],
        HeldOut(edges[:, :val], non_edges[:, :val]),
        HeldOut(edges[:, val : val + test], non_edges[:, val:]),
        nodes,
    )


def forbidden_pairs(graph: Graph, protocol: str) -> sp.csr_array:
    """The pairs that cannot be validation or test negatives, self-loops aside."""
    adjacency = graph.adjacency
    return adjacency if protocol == "dirlinkbench" else adjacency.maximum(adjacency.T.tocsr())


def _connected_training(edges: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The largest weak component, its edges with a spanning tree last, and how many precede it."""
    from scipy.sparse import csgraph

    _, component = csgraph.connected_components(
        adjacency_from_edges(edges[0], edges[1], count), directed=False
    )
    inside = component == np.bincount(component).argmax()
    edges = edges[:, inside[edges[0]]]
    # The edges are already shuffled, so their places are random weights.
    places = np.arange(1.0, edges.shape[1] + 1)
    weighted = sp.csr_array((places, tuple(edges.astype(np.int32))), shape=(count, count))
    in_tree = np.isin(places, csgraph.minimum_spanning_tree(weighted).data)
    # The tree favours early places, so the edges left over are taken from the front at random.
    spare = np.random.RandomState(len(places)).permutation(np.flatnonzero(~in_tree))
    return np.flatnonzero(inside), np.hstack([edges[:, spare], edges[:, in_tree]]), len(spare)


def _non_edges(
    graph: Graph,
    nodes: np.ndarray,
    forbidden: sp.csr_array,
    wanted: int,
    random: np.random.RandomState,
) -> np.ndarray:
    taken = int(np.diff(forbidden.indptr)[nodes].sum() - forbidden.diagonal()[nodes].sum())
    free = (len(nodes) * (len(nodes) - 1) - taken) // (1 if graph.directed else 2)
    if free < wanted:
        raise UserError(
            f"{graph.name} is too dense for the link task: it needs {wanted:,} unconnected pairs"
            f" and has {free:,}."
        )
    known, found = EdgeSet(forbidden), np.empty((2, 0), np.int64)
    while found.shape[1] < wanted:
        pairs = nodes[random.randint(len(nodes), size=(2, 2 * wanted))]
        pairs = pairs if graph.directed else np.sort(pairs, axis=0)
        found = np.hstack([found, pairs[:, (pairs[0] != pairs[1]) & ~known.holds(pairs)]])
        found = found[:, np.sort(np.unique(known.keys_of(found), return_index=True)[1])]
    return found[:, :wanted]
