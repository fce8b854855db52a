"""How alike labels are at each exact distance. For classes, Eq. 1 of the DHGNN paper."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.estimates import HopRow, NodeRatios, divide
from dhgnn_cli.analysis.likeness import Likeness, likeness_of
from dhgnn_cli.analysis.search import BLOCK, BreadthFirst, count_bits
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import Direction, oriented, with_loops

DIRECTIONS: dict[str, Direction] = {"forward": "out", "backward": "in"}
# Nodes and edges that one measure may visit in one direction: a few seconds' work. Counting
# work and not time keeps the result the same on every machine.
WORK_BUDGET = 1_500_000_000
FEWEST_SOURCES = 512


def hop_ratios(graph: Graph, hops: int) -> dict[str, list[HopRow]]:
    """The `forward` and `backward` ratios by exact distance, from a sample on a large graph."""
    likeness = likeness_of(graph)
    found = {
        name: distance_ratios(links, likeness, hops).rows()
        for name, links in directed_links(graph).items()
    }
    return both_ways(found)


def both_ways(rows: dict[str, list[HopRow]]) -> dict[str, list[HopRow]]:
    """An undirected graph is measured once: backward is forward."""
    return {name: rows.get(name, rows["forward"]) for name in DIRECTIONS}


def directed_links(graph: Graph) -> dict[str, sp.csr_array]:
    """The edges to follow in each direction that differs. No node is its own neighbour."""
    links = with_loops(graph.adjacency, "drop")
    names = DIRECTIONS if graph.directed else ["forward"]
    return {name: oriented(links, DIRECTIONS[name]) for name in names}


def distance_ratios(
    links: sp.csr_array, likeness: Likeness, hops: int, sources: int | None = None, seed: int = 0
) -> NodeRatios:
    """Compares each node with the labelled nodes at distance exactly k.

    Measures at most `sources` nodes, drawn at random; by default as many as the budget allows.
    """
    known = likeness.known
    nodes = candidates = measurable(links, known)
    if sources is None:
        blocks = WORK_BUDGET // (hops * (links.nnz + likeness.node_cost * len(known)))
        sources = max(FEWEST_SOURCES, BLOCK * blocks)
    if sources < len(candidates):
        nodes = np.sort(np.random.default_rng(seed).choice(candidates, sources, replace=False))
    search = BreadthFirst(links)
    means = np.full((likeness.quantities, hops, len(nodes)), np.nan)
    for start in range(0, len(nodes), BLOCK):
        place = slice(start, start + BLOCK)
        block = nodes[place]
        for hop, (ring, words) in enumerate(search.rings(block, hops)):
            ring, words = ring[known[ring]], words[known[ring]]
            counts = count_bits(words)[: len(block)]
            means[:, hop, place] = divide(likeness.sums(block, ring, words), counts, np.float64)
    return likeness.ratios(nodes, means, len(nodes) / len(candidates) if len(candidates) else 1.0)


def measurable(links: sp.csr_array, known: np.ndarray) -> np.ndarray:
    """The labelled nodes that have an edge to follow."""
    return np.flatnonzero(known & (np.diff(links.indptr) > 0))
