"""Scores for given pairs, and each node's likeliest new links."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from dhgnn_cli.analysis.recency import recent_edges
from dhgnn_cli.data.edges import EdgeSet, walk_ends
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.link_periods import edge_times
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.data.pairing import pairing_of
from dhgnn_cli.tasks.target import Columns

log = logging.getLogger(__name__)

# Up to this many pairs, the search for new links scores them all.
EXHAUSTIVE_PAIRS = 30_000_000
# Past that, each node's candidates: ends of short walks, and the most linked-to nodes.
WALKS, HUBS = 150, 50
PAIRS_AT_ONCE = 1_000_000
# Trees, alone or in a stack, take about this many times as long over a pair as a network.
TREES_COST = 20


def _mean_scorer(runs: Sequence[Any]) -> Callable[[np.ndarray], np.ndarray]:
    scorers = [run.scorer(run.graph) for run in runs]
    # In double precision, so that confident pairs do not all tie at 1.
    return lambda pairs: np.mean(
        [expit(score(pairs)[:, 0].astype(float)) for score in scorers], axis=0
    )


def pair_scores(graph: Graph, runs: Sequence[Any], pairs: np.ndarray, ids: np.ndarray) -> Columns:
    """A pair with an unknown id, which is -1 in `pairs`, keeps its row and has no score."""
    known = (pairs[0] >= 0) & (pairs[1] >= 0)
    scores, is_edge = np.full(len(known), np.nan), np.zeros(len(known), bool)
    scores[known] = _mean_scorer(runs)(pairs[:, known])
    is_edge[known] = EdgeSet(graph.adjacency).holds(pairs[:, known])
    if not known.all():
        among = "of the graph" if graph.sides is None else "of its set"
        log.warning(
            f"{np.count_nonzero(~known):,} of {len(known):,} pairs have no score, as an id is not a"
            f" node {among}, such as {ids.T[pairs.T < 0][0]!r}."
        )
    elif graph.ids is None:
        ids = pairs
    return {"source": ids[0], "target": ids[1], "score": scores, "is_edge": is_edge}


def new_links(runs: Sequence[Any], top: int) -> Columns:
    """Each source's `top` best targets among those that it does not link to yet."""
    graph = runs[0].graph
    pairing, score, known = pairing_of(graph), _mean_scorer(runs), EdgeSet(graph.adjacency)
    hubs, walks = _by_popularity(graph, pairing.targets), 0
    cost = sum(1 if run.is_network else TREES_COST for run in runs)
    if (
        len(pairing.sources) * len(hubs) * cost > EXHAUSTIVE_PAIRS
        and len(hubs) > WALKS + HUBS + top
    ):
        log.info("Too many pairs to score all: ranking nearby and much-linked nodes only.")
        hubs, walks = hubs[: HUBS + top], WALKS
    steps = pairing.near_steps if pairing.two_sets else (1, *pairing.near_steps)
    both_ways, allowed = oriented(graph.adjacency, "undirected"), np.zeros(graph.nodes, bool)
    allowed[pairing.targets] = True
    block, random = max(1, PAIRS_AT_ONCE // max(1, len(hubs) + walks)), np.random.default_rng(0)
    found = []
    for sources in np.split(pairing.sources, range(block, len(pairing.sources), block)):
        near = walk_ends(both_ways, np.repeat(sources, walks), random, steps)
        targets = np.hstack([near.reshape(len(sources), walks), np.tile(hubs, (len(sources), 1))])
        targets.sort(axis=1)
        pairs = np.stack([np.repeat(sources, targets.shape[1]), targets.ravel()])
        fresh = (np.diff(targets, prepend=-1) > 0).ravel() & (pairs[0] != pairs[1])
        fresh &= ~known.holds(pairs) & allowed[pairs[1]]
        scores = np.full(targets.shape, -1.0)
        scores.ravel()[fresh] = score(pairs[:, fresh])
        best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        rows, ranks = np.nonzero(np.take_along_axis(scores, best, 1) >= 0)
        places = (rows, best[rows, ranks])
        found.append((sources[rows], targets[places], ranks + 1, scores[places]))
    source, target, rank, value = map(np.concatenate, zip(*found, strict=True))
    ends = {"source": graph.ids_of(source), "target": graph.ids_of(target)}
    return ends | {"rank": rank, "score": value}


def _by_popularity(graph: Graph, targets: np.ndarray) -> np.ndarray:
    """The most linked-to first. Where edges have a time, in turn with the most so of late."""
    counts = [graph.adjacency] + ([] if edge_times(graph) is None else [recent_edges(graph)])
    orders = [np.argsort(-own.sum(axis=0)[targets], kind="stable") for own in counts]
    in_turn = np.column_stack(orders).ravel()
    return targets[in_turn[np.sort(np.unique(in_turn, return_index=True)[1])]]
