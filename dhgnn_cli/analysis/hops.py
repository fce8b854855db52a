"""Node-wise homophily (Eq. 1 of the DHGNN paper) at each exact distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.search import BLOCK, WORD, Search, count_bits, source_bits
from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.operators import Direction, oriented, with_loops

DIRECTIONS: dict[str, Direction] = {"forward": "out", "backward": "in"}
# Nodes and edges that one measure may visit in one direction: a few seconds' work. Counting
# work and not time keeps the result the same on every machine.
WORK_BUDGET = 1_500_000_000
# In a search, a node takes about as long as this many edges.
NODE_COST = 10
FEWEST_SOURCES = 512

Row = dict[str, Any]
"""`hop`; `ratio`, the mean over `nodes` nodes, or None; `interval`, None unless sampled."""


@dataclass(frozen=True)
class NodeRatios:
    nodes: np.ndarray
    values: np.ndarray
    """(hops, len(nodes)); NaN where the node has no labelled neighbour at that hop."""
    share: float = 1.0
    """Of the nodes that could be measured, the share that was; 0 for simulated walks."""

    def rows(self) -> list[Row]:
        return [mean_row(hop, values, self.share) for hop, values in enumerate(self.values, 1)]


def hop_ratios(graph: Graph, hops: int) -> dict[str, list[Row]]:
    """The `forward` and `backward` ratios by exact distance, from a sample on a large graph."""
    found = {
        name: distance_ratios(links, graph.labels, hops).rows()
        for name, links in directed_links(graph).items()
    }
    return both_ways(found)


def both_ways(rows: dict[str, list[Row]]) -> dict[str, list[Row]]:
    """An undirected graph is measured once: backward is forward."""
    return {name: rows.get(name, rows["forward"]) for name in DIRECTIONS}


def directed_links(graph: Graph) -> dict[str, sp.csr_array]:
    """The edges to follow in each direction that differs. No node is its own neighbour."""
    links = with_loops(graph.adjacency, "drop")
    names = DIRECTIONS if graph.directed else ["forward"]
    return {name: oriented(links, DIRECTIONS[name]) for name in names}


def distance_ratios(
    links: sp.csr_array, labels: np.ndarray, hops: int, sources: int | None = None, seed: int = 0
) -> NodeRatios:
    """The share of the labelled nodes at distance exactly k that are in the node's own class.

    Measures at most `sources` nodes, drawn at random; by default as many as the budget allows.
    """
    nodes = candidates = measurable(links, labels)
    if sources is None:
        blocks = WORK_BUDGET // (hops * (links.nnz + NODE_COST * len(labels)))
        sources = max(FEWEST_SOURCES, BLOCK * blocks)
    if sources < len(candidates):
        nodes = np.sort(np.random.default_rng(seed).choice(candidates, sources, replace=False))
    search = Search(links)
    alike, total = np.zeros((2, hops, len(nodes)), np.float32)
    for start in range(0, len(nodes), BLOCK):
        block = slice(start, start + BLOCK)
        size = len(nodes[block])
        # One spare entry, which stays empty, for UNLABELLED to index.
        bits_of_class = np.zeros(labels.max() + 2, WORD)
        np.bitwise_or.at(bits_of_class, labels[nodes[block]], source_bits(size))
        for hop, (ring, words) in enumerate(search.rings(nodes[block], hops)):
            classes = labels[ring]
            total[hop, block] = count_bits(words[classes != UNLABELLED])[:size]
            alike[hop, block] = count_bits(words & bits_of_class[classes])[:size]
    share = len(nodes) / len(candidates) if len(candidates) else 1.0
    return NodeRatios(nodes, divide(alike, total), share)


def mean_row(
    hop: int, values: np.ndarray, share: float = 1.0, bounds: tuple[float, float] = (0, 1)
) -> Row:
    """The mean of the values that are not NaN, with a 95% interval if they are a sample."""
    values = values[~np.isnan(values)].astype(np.float64)
    count = len(values)
    mean, interval = float(values.mean()) if count else None, None
    if mean is not None and share < 1:
        from scipy.special import stdtrit  # Slow to import, and most graphs need no sample.

        margin = np.inf
        if count > 1:
            margin = stdtrit(count - 1, 0.975) * np.sqrt(values.var(ddof=1) / count * (1 - share))
        interval = np.clip([mean - margin, mean + margin], *bounds).tolist()
    return {"hop": hop, "ratio": mean, "nodes": count, "interval": interval}


def divide(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(part, whole, out=np.full(part.shape, np.nan, np.float32), where=whole > 0)


def measurable(links: sp.csr_array, labels: np.ndarray) -> np.ndarray:
    """The labelled nodes that have an edge to follow."""
    return np.flatnonzero((labels != UNLABELLED) & (np.diff(links.indptr) > 0))
