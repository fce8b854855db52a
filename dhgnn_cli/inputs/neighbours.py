"""Whom a node links to, or is linked from, read like the words of a text."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.heuristics import unit_features
from dhgnn_cli.data.columns import pack_texts, unpack_texts
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import Direction, oriented
from dhgnn_cli.weights import Weights

MAX_NEIGHBOURS = 20_000


def fit_neighbours(direction: Direction, graph: Graph) -> Weights | None:
    """The nodes that are most often a neighbour. One that no two nodes share tells nothing."""
    if direction == "in" and not graph.directed:
        return None
    matrix = oriented(graph.adjacency, direction)
    counts = np.bincount(matrix.indices, minlength=graph.nodes)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_NEIGHBOURS])
    if not len(kept := kept[counts[kept] > 1]):
        return None
    rarity = np.log1p(np.count_nonzero(np.diff(matrix.indptr)) / counts[kept])
    return Weights({"ids": packed_ids(graph, kept), "rarity": rarity})


def neighbours(direction: Direction, fitted: Weights, graph: Graph) -> sp.csr_array:
    rarity = fitted.arrays["rarity"]
    rows = oriented(graph.adjacency, direction) @ by_id(graph, fitted.arrays["ids"], len(rarity))
    return unit_features(rows.sorted_indices(), rarity)


def packed_ids(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    return pack_texts(_ids(graph)[nodes])


def by_id(graph: Graph, packed: np.ndarray, count: int) -> sp.csr_array:
    """(nodes, count), with a 1 at the node that has each of these ids, if any still has."""
    places = {node: place for place, node in enumerate(_ids(graph).tolist())}
    found = np.array([places.get(node, -1) for node in unpack_texts(packed, count).tolist()])
    there = np.flatnonzero(found >= 0)
    ones = np.ones(len(there), np.float32)
    return sp.csr_array((ones, (found[there], there)), shape=(graph.nodes, count))


def _ids(graph: Graph) -> np.ndarray:
    """Two sides may use the same ids."""
    ids = graph.ids_of(np.arange(graph.nodes)).astype(np.dtypes.StringDType())
    return ids if graph.sides is None else np.strings.add(np.where(graph.sides, "t", "s"), ids)
