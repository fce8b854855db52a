"""Link prediction. Estimators and heuristics see training edges only."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dhgnn_cli.analysis.heuristics import hard_targets, link_heuristics
from dhgnn_cli.analysis.pairs import PathSum
from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.link_splits import HeldOut, forbidden_pairs, link_split
from dhgnn_cli.data.operators import with_loops
from dhgnn_cli.data.splits import DRAWN_SPLITS
from dhgnn_cli.settings import LinkProtocol
from dhgnn_cli.store import Scores
from dhgnn_cli.tasks import scoring
from dhgnn_cli.tasks.base import Evaluation, Problem, Questions, Task, Wanted
from dhgnn_cli.tasks.link_predictions import new_links, pair_scores
from dhgnn_cli.tasks.target import Columns, Pairs, Scored

# `hard_mrr` ranks this many held-out edges; fewer where sources × nodes would pass the budget.
HARD_EDGES, HARD_BUDGET = 500, 20_000_000
NO_NODES = np.empty(0, np.int64)


@dataclass(frozen=True)
class LinkProblem(Problem):
    nodes: np.ndarray
    """The nodes that pairs are drawn among."""


class LinkTask(Task):
    name = "link"
    schema = LinkProtocol

    def __init__(self, graph: Graph, split: int, settings: Any) -> None:
        self._graph, self.protocol = graph, settings.link_protocol
        parts = self.split = link_split(graph, split, self.protocol)
        self.split_hash, seen = parts.hash, _with_edges(graph, parts.train)
        pairs = np.hstack([parts.val.edges, parts.val.non_edges])
        truth = np.arange(pairs.shape[1]) < parts.val.edges.shape[1]
        val = Questions(seen, pairs)
        self.problem = LinkProblem(Pairs(), seen, parts.train, val, truth, parts.nodes)

    @classmethod
    def split_count(cls, graph: Graph) -> int:
        return DRAWN_SPLITS

    @classmethod
    def target_kind(cls, graph: Graph) -> str:
        return Pairs.kind

    @classmethod
    def in_time(cls, graph: Graph, settings: Any) -> bool:
        return False

    def questions(self) -> dict[str, Questions]:
        seen = self.problem.graph
        return {part: Questions(seen, ranked.pairs) for part, ranked in self._rankings.items()}

    def evaluate(self, outputs: dict[str, np.ndarray]) -> Evaluation:
        val, test = self._rankings.values()
        threshold = val.threshold(outputs["val"][:, 0])
        references = {
            name: test.scores(
                heuristic.of_pairs(test.pairs),
                val.threshold(heuristic.of_pairs(self.problem.val.items)),
            )
            for name, heuristic in self._heuristics.items()
        }
        return Evaluation(
            Scored(val.scores(outputs["val"][:, 0], threshold)),
            Scored(test.scores(outputs["test"][:, 0], threshold)),
            {"threshold": threshold},
            references,
        )

    @classmethod
    def restore_target(cls, notes: dict[str, Any]) -> Pairs:
        return Pairs()

    @classmethod
    def known(cls, graph: Graph, target: Pairs, split: int) -> Graph:
        """All the edges, as nothing is held out any more."""
        return _with_adjacency(graph, with_loops(graph.adjacency, "drop"))

    @classmethod
    def predictions(cls, graph: Graph, runs: Sequence[Any], wanted: Wanted) -> Columns:
        if wanted.pairs is None:
            return new_links(runs, wanted.top_k or 10)
        return pair_scores(graph, runs, wanted.pairs)

    @cached_property
    def _heuristics(self) -> dict[str, PathSum]:
        return link_heuristics(self.problem.graph.adjacency, self._graph.features)

    @cached_property
    def _rankings(self) -> dict[str, "Ranking"]:
        return {"val": self._ranking(self.split.val), "test": self._ranking(self.split.test)}

    def _ranking(self, part: HeldOut) -> "Ranking":
        graph = self._graph
        # The held-out edges are in random order, so the first ones are a seeded sample.
        sources = part.edges[0, : max(20, min(HARD_EDGES, HARD_BUDGET // graph.nodes))]
        forbidden = forbidden_pairs(graph, self.protocol)
        hard = hard_targets(self._heuristics, sources, forbidden, self.split.nodes)
        return Ranking(part, ~EdgeSet(graph.adjacency).holds(part.edges[::-1]), hard)


def _with_edges(graph: Graph, edges: np.ndarray) -> Graph:
    source, target = edges
    adjacency = adjacency_from_edges(source, target, graph.nodes, undirected=not graph.directed)
    return _with_adjacency(graph, adjacency)


def _with_adjacency(graph: Graph, adjacency: Any) -> Graph:
    """Without labels, and with only those rows of the edge table that `adjacency` holds."""
    if table := graph.edge_table:
        table = table.take(np.flatnonzero(EdgeSet(adjacency).holds(table.ends)))
    return replace(graph.with_labels_of(NO_NODES), adjacency=adjacency, edge_table=table)


@dataclass(frozen=True)
class Ranking:
    """Held-out edges, and the pairs that they are ranked against."""

    part: HeldOut
    one_way: np.ndarray
    """Which held-out edges have no reverse anywhere in the graph."""
    hard: np.ndarray
    """The hard negative targets of the first held-out edges, padded with -1."""

    @cached_property
    def _groups(self) -> list[np.ndarray]:
        edges, real = self.part.edges, np.nonzero(self.hard >= 0)
        hard = np.stack([edges[0, real[0]], self.hard[real]])
        return [edges, self.part.non_edges, edges[::-1, self.one_way], hard]

    @cached_property
    def pairs(self) -> np.ndarray:
        return np.hstack(self._groups)

    def _divided(self, scores: np.ndarray) -> list[np.ndarray]:
        return np.split(scores, np.cumsum([group.shape[1] for group in self._groups])[:-1])

    def threshold(self, scores: np.ndarray) -> float:
        positives, negatives, *_ = self._divided(scores)
        return scoring.best_threshold(positives, negatives)

    def scores(self, scores: np.ndarray, threshold: float) -> Scores:
        positives, negatives, turned, hard = self._divided(scores)
        rows, _ = np.nonzero(self.hard >= 0)
        ahead = np.bincount(rows, hard >= positives[rows], minlength=len(self.hard))
        found = {
            "accuracy": scoring.pair_accuracy(positives, negatives, threshold),
            **scoring.ranking_scores(positives, negatives),
            "hard_mrr": 100 * float(np.mean(1 / (1 + ahead))),
        }
        if len(turned):
            found["direction_accuracy"] = 100 * float(np.mean(positives[self.one_way] > turned))
            found["one_way_auc"] = scoring.auc(positives[self.one_way], negatives)
        return found
