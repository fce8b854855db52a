"""`predict`: columns of classes, link scores or embeddings, under the user's ids."""

import logging
from collections.abc import Callable, Iterable

import numpy as np
import torch
from scipy.special import expit

from dhgnn_cli.data.edges import EdgeSet, walk_ends
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.experiments.trained import Trained
from dhgnn_cli.training.decoder import pair_scorer
from dhgnn_cli.training.metrics import log_softmax
from dhgnn_cli.training.node import mean_log_probabilities

log = logging.getLogger(__name__)
Columns = dict[str, np.ndarray]

# Up to this many pairs, the search for new links scores them all.
EXHAUSTIVE_PAIRS = 30_000_000
# Past that, each node's candidates: ends of short walks, and the most linked-to nodes.
WALKS, HUBS = 150, 50
PAIRS_AT_ONCE = 1_000_000


def node_ids(graph: Graph, nodes: np.ndarray | None = None) -> np.ndarray:
    nodes = np.arange(graph.nodes) if nodes is None else nodes
    return nodes if graph.ids is None else graph.ids[nodes]


@torch.no_grad()
def classes(graph: Graph, runs: Iterable[Trained]) -> Columns:
    """Each run's probabilities are calibrated by its validation temperature, then averaged."""
    total, count = np.zeros(()), 0
    for run in runs:
        logits = mean_log_probabilities(run.learners, run.view)
        total = total + np.exp(log_softmax(logits / run.record.calibration["temperature"]))
        count += 1
    return {
        "id": node_ids(graph),
        "prediction": np.array(run.class_names, object)[total.argmax(1)],
        "confidence": (total.max(1) / count).round(4),
    }


@torch.no_grad()
def embeddings(graph: Graph, run: Trained) -> Columns:
    output = run.learners[0].model(run.view)
    found = output.values if output.embedding is None else output.embedding
    parts = found if isinstance(found, tuple) else (found,)
    channels = (channel for part in parts for channel in part.cpu().numpy().T)
    return {"id": node_ids(graph)} | {f"e{i}": channel for i, channel in enumerate(channels)}


def _mean_scorer(runs: list[Trained]) -> Callable[[np.ndarray], np.ndarray]:
    scorers = [pair_scorer(run.learners, run.view, run.directed) for run in runs]
    # In double precision, so that confident pairs do not all tie at 1.
    return lambda pairs: np.mean([expit(score(pairs).astype(float)) for score in scorers], axis=0)


@torch.no_grad()
def pair_scores(graph: Graph, runs: list[Trained], pairs: np.ndarray) -> Columns:
    known = graph.adjacency if runs[0].directed else oriented(graph.adjacency, "undirected")
    return {
        "source": node_ids(graph, pairs[0]),
        "target": node_ids(graph, pairs[1]),
        "score": _mean_scorer(runs)(pairs),
        "is_edge": EdgeSet(known).holds(pairs),
    }


@torch.no_grad()
def new_links(graph: Graph, runs: list[Trained], top: int) -> Columns:
    """Each node's `top` best targets among those that it does not link to yet."""
    adjacency, nodes = runs[0].view.adjacency, graph.nodes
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
    ends = {"source": node_ids(graph, source), "target": node_ids(graph, target)}
    return ends | {"rank": rank, "score": value}
