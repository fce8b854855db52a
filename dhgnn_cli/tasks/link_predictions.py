"""Scores for given pairs, and each node's likeliest new links."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from dhgnn_cli.data.edges import EdgeSet, walk_ends
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.tasks.target import Columns

log = logging.getLogger(__name__)

# Up to this many pairs, the search for new links scores them all.
EXHAUSTIVE_PAIRS = 30_000_000
# Past that, each node's candidates: ends of short walks, and the most linked-to nodes.
WALKS, HUBS = 150, 50
PAIRS_AT_ONCE = 1_000_000


def _mean_scorer(runs: Sequence[Any]) -> Callable[[np.ndarray], np.ndarray]:
    scorers = [run.scorer(run.graph) for run in runs]
    # In double precision, so that confident pairs do not all tie at 1.
    return lambda pairs: np.mean(
        [expit(score(pairs)[:, 0].astype(float)) for score in scorers], axis=0
    )


def pair_scores(graph: Graph, runs: Sequence[Any], pairs: np.ndarray) -> Columns:
    return {
        "source": graph.ids_of(pairs[0]),
        "target": graph.ids_of(pairs[1]),
        "score": _mean_scorer(runs)(pairs),
        "is_edge": EdgeSet(graph.adjacency).holds(pairs),
    }


def new_links(runs: Sequence[Any], top: int) -> Columns:
    """Each node's `top` best targets among those that it does not link to yet."""
    graph = runs[0].graph
    adjacency, nodes = graph.adjacency, graph.nodes
    score, known = _mean_scorer(runs), EdgeSet(adjacency)
    exhaustive = nodes * nodes * len(runs) <= EXHAUSTIVE_PAIRS or nodes <= WALKS + HUBS + top
    if not exhaustive:
        log.info("Too many pairs to score all: ranking nearby and much-linked nodes only.")
    hubs = np.argsort(-adjacency.sum(axis=0), kind="stable")[: nodes if exhaustive else HUBS + top]
    walks, both_ways = 0 if exhaustive else WALKS, oriented(adjacency, "undirected")
    block, random, found = (
        max(1, PAIRS_AT_ONCE // (len(hubs) + walks)),
        np.random.default_rng(0),
        [],
    )
    for start in range(0, nodes, block):
        sources = np.arange(start, min(start + block, nodes))
        near = walk_ends(both_ways, np.repeat(sources, walks), random, steps=(1, 2, 3))
        targets = np.hstack([near.reshape(len(sources), walks), np.tile(hubs, (len(sources), 1))])
        targets.sort(axis=1)
        pairs = np.stack([np.repeat(sources, targets.shape[1]), targets.ravel()])
        fresh = (np.diff(targets, prepend=-1) > 0).ravel() & (pairs[0] != pairs[1])
        fresh &= ~known.holds(pairs)
        scores = np.full(targets.shape, -1.0)
        scores.ravel()[fresh] = score(pairs[:, fresh])
        best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        rows, ranks = np.nonzero(np.take_along_axis(scores, best, 1) >= 0)
        places = (rows, best[rows, ranks])
        found.append((sources[rows], targets[places], ranks + 1, scores[places]))
    source, target, rank, value = map(np.concatenate, zip(*found, strict=True))
    ends = {"source": graph.ids_of(source), "target": graph.ids_of(target)}
    return ends | {"rank": rank, "score": value}
