"""Link scores that need no training: the rows that show what learning adds."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.pairs import PathSum
from dhgnn_cli.analysis.recency import aged_edges, recent_edges, youngest
from dhgnn_cli.data.features import Features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import inverse_power, oriented, scaled

HARD_NEGATIVES = 100
# Scores held at once while ranking whole rows.
BLOCK_SCORES = 4_000_000


def column_rarity(features: Features) -> np.ndarray:
    """The weight of each column. Sparse ones are words or categories, and the rare say more."""
    nodes, width = features.shape
    if isinstance(features, np.ndarray):
        return np.ones(width)
    return np.log1p(nodes / (1 + np.bincount(features.indices, minlength=width)))


def unit_features(features: Features, rarity: np.ndarray | None = None) -> Features:
    """Rows of length 1, with the columns weighed by `rarity` or else by their own."""
    rarity = column_rarity(features) if rarity is None else rarity
    if isinstance(features, np.ndarray):
        unit = features * rarity.astype(features.dtype)
        unit *= inverse_power(np.vecdot(unit, unit), 0.5)[:, None]
        return unit
    weighted = features.copy()
    weighted.data *= rarity[features.indices]
    lengths = inverse_power(weighted.power(2).sum(axis=1), 0.5)
    weighted.data *= np.repeat(lengths, np.diff(weighted.indptr))
    return weighted


def three_step_paths(adjacency: sp.csr_array) -> PathSum:
    """u → a ← b → v, each edge weighted by (outdegree · indegree)^-½."""
    forward = scaled(adjacency, 0.5, 0.5)
    backward = oriented(forward, "in")
    return PathSum(forward, backward, backward)


def path_sums(adjacency: sp.csr_array) -> list[PathSum]:
    """Through a shared neighbour, whichever way its two edges point, and then in three steps."""
    sides = (adjacency, oriented(adjacency, "in"))
    # Less through a hub.
    hubs = adjacency.maximum(sides[1]).sum(axis=0)
    damped = [scaled(matrix, 0, 0.5, column_sums=hubs) for matrix in sides]
    two_steps = [PathSum(left, right) for left in damped for right in damped]
    return [*two_steps, three_step_paths(adjacency)]


def link_heuristics(adjacency: sp.csr_array, features: Features) -> dict[str, PathSum]:
    both = oriented(adjacency, "undirected")
    degrees = (adjacency.sum(axis=axis).astype(np.float32)[:, None] for axis in (1, 0))
    heuristics = {
        "degree product": PathSum(*degrees),
        "resource allocation": PathSum(scaled(both, 0, 1), both),
        "three-step paths": three_step_paths(adjacency),
    }
    if features.shape[1]:
        unit = unit_features(features)
        heuristics["feature cosine"] = PathSum(unit, unit)
    return heuristics


def time_heuristics(graph: Graph) -> dict[str, PathSum]:
    """They score the target alone, as a negative in time shares its positive's source."""
    ends, ages = aged_edges(graph)
    scores = {
        "recency": 1 - np.minimum(*(youngest(nodes, ages, graph.nodes) for nodes in ends)),
        "recent popularity": recent_edges(graph).sum(axis=0),
    }
    ones = np.ones((graph.nodes, 1), np.float32)
    return {name: PathSum(ones, own.astype(np.float32)[:, None]) for name, own in scores.items()}


def hard_targets(
    heuristics: dict[str, PathSum], sources: np.ndarray, forbidden: sp.csr_array, nodes: np.ndarray
) -> np.ndarray:
    """Per source, the allowed `nodes` that any heuristic ranks highest, padded with -1."""
    count = min(HARD_NEGATIVES, len(nodes))
    # Ties would otherwise favour low ids.
    nodes = np.random.RandomState(0).permutation(nodes)
    targets = np.full((len(sources), count), -1)
    block = max(1, BLOCK_SCORES // forbidden.shape[0])
    for start in range(0, len(sources), block):
        batch = sources[start : start + block]
        banned = (forbidden[batch].astype(bool).toarray()[:, nodes]) | (nodes == batch[:, None])
        rankings = []
        for heuristic in heuristics.values():
            costs = np.where(banned, np.inf, -heuristic.of_sources(batch)[:, nodes])
            best = np.argpartition(costs, count - 1, axis=1)[:, :count]
            order = np.take_along_axis(costs, best, 1).argsort(axis=1, kind="stable")
            rankings.append(np.take_along_axis(best, order, 1))
        for row, in_turn in enumerate(np.stack(rankings, 2).reshape(len(batch), -1)):
            chosen = list(dict.fromkeys(in_turn[~banned[row, in_turn]].tolist()))[:count]
            targets[start + row, : len(chosen)] = nodes[chosen]
    return targets
