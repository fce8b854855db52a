"""Scores for given pairs, and each node's likeliest new links."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from dhgnn_cli.analysis.shortlist import Shortlist
from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import with_loops
from dhgnn_cli.data.pairing import pairing_of
from dhgnn_cli.errors import UserError
from dhgnn_cli.process import available_cores
from dhgnn_cli.tasks.link_training import CHUNK
from dhgnn_cli.tasks.target import Columns

log = logging.getLogger(__name__)

# Up to this many pairs, the search for new links scores them all.
EXHAUSTIVE_PAIRS, FEW_TARGETS = 30_000_000, 200
# Past that, a source's shortlist has a share of these pairs beyond those that are wanted.
SPARE_PAIRS, FEWEST_SPARE, MOST_SPARE = 2_000_000, 4, 200
PAIRS_AT_ONCE = 4 * CHUNK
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
    score, found = _mean_scorer(runs), []
    for sources, targets in _candidates(runs, top):
        rows, places = np.nonzero(targets >= 0)
        scores = np.full(targets.shape, -1.0)
        scores[rows, places] = score(np.stack([sources[rows], targets[rows, places]]))
        best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        rows, ranks = np.nonzero(np.take_along_axis(scores, best, 1) >= 0)
        chosen = (rows, best[rows, ranks])
        found.append((sources[rows], targets[chosen], ranks + 1, scores[chosen]))
    source, target, rank, value = map(np.concatenate, zip(*found, strict=True))
    ends = {"source": graph.ids_of(source), "target": graph.ids_of(target)}
    return ends | {"rank": rank, "score": value}


def _candidates(runs: Sequence[Any], top: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of sources, each with a row of the targets to be scored, in which -1 is a gap."""
    graph, threads = runs[0].graph, runs[0].context.threads or available_cores()
    pairing, banned = pairing_of(graph), with_loops(graph.adjacency, "add")
    sources, targets = pairing.sources, pairing.targets
    cost = len(sources) * sum(1 if run.is_network else TREES_COST for run in runs)
    count, shortlist = len(targets), None
    if count * cost > EXHAUSTIVE_PAIRS and count > FEW_TARGETS + top:
        count = top + int(np.clip(SPARE_PAIRS // cost, FEWEST_SPARE, MOST_SPARE))
        log.info(f"Too many pairs to score all: ranking a shortlist of {count} for each source.")
        shortlist = Shortlist.fit(graph, pairing, _vectors(runs[0]), count, threads)
    size = max(1, PAIRS_AT_ONCE // max(1, count))
    for block in np.split(sources, range(size, len(sources), size)):
        if shortlist:
            yield block, shortlist.of(block, banned[block], threads)
        else:
            yield block, np.where(banned[block][:, targets].toarray(), -1, targets)


def _vectors(run: Any) -> np.ndarray | None:
    try:
        return np.asarray(run.embeddings(run.graph))
    except UserError:
        return None
