"""Link prediction. The model, the sampler and the heuristics see training edges only."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dhgnn_cli.analysis.heuristics import hard_targets, link_heuristics
from dhgnn_cli.analysis.pairs import PathSum
from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.splits import HeldOut, LinkSplit, forbidden_pairs
from dhgnn_cli.models.base import Model
from dhgnn_cli.models.view import View
from dhgnn_cli.store import Scores
from dhgnn_cli.training import metrics
from dhgnn_cli.training.decoder import PairDecoder, pair_inputs, pair_scorer
from dhgnn_cli.training.sampling import PairSampler
from dhgnn_cli.training.task import Evaluation, Learner, mini_batches, visible_view

Scorer = Callable[[np.ndarray], np.ndarray]
Step = tuple[View, np.ndarray, np.ndarray]
"""The visible graph, the pairs, and which of them are edges."""

# `hard_mrr` ranks this many held-out edges; fewer where sources × nodes would pass the budget.
HARD_EDGES, HARD_BUDGET = 500, 20_000_000


class LinkTask:
    metric = "auc"

    def __init__(self, graph: Graph, split: LinkSplit, settings: Any, device: torch.device) -> None:
        self.settings, self.split, self.split_hash = settings, split, split.hash
        self.protocol, self.outputs = settings.link_protocol, 2 * settings.link_width
        source, target = split.train
        adjacency = adjacency_from_edges(source, target, graph.nodes, undirected=not graph.directed)
        self.view = visible_view(adjacency, graph.features, None, device)
        self._graph = graph
        self._sampler = PairSampler(adjacency, split.nodes, graph.directed, settings)
        val = np.hstack([split.val.edges, split.val.non_edges])
        self._val_pairs = torch.as_tensor(val.astype(np.int32), device=device)
        self._val_inputs = pair_inputs(self.view, val, settings.pair_inputs)

    def learner(self, model: Model) -> Learner:
        return link_learner(model)

    def repeats_exactly(self, model: Model) -> bool:
        return False

    def batches(self, model: Model, random: np.random.Generator) -> Iterator[Step]:
        drawn = self._sampler.draw(random, not model.costly_view, model.batch_size is not None)
        view = self.view
        if drawn.visible is not None and self._graph.features.shape[1]:
            view = view.with_adjacency(drawn.visible)
        elif drawn.visible is not None:
            view = visible_view(drawn.visible, self._graph.features, None, view.device)
        truth = np.arange(drawn.pairs.shape[1]) < drawn.edges
        if model.batch_size is None:
            yield view, drawn.pairs, truth
            return
        for places in mini_batches(len(truth), model.batch_size, random):
            yield view, drawn.pairs[:, places], truth[places]

    def loss(self, learner: Learner, batch: Step) -> Tensor:
        (view, pairs, truth), model = batch, learner.model
        inputs = pair_inputs(view, pairs, self.settings.pair_inputs)
        if model.batch_size is None:
            output = model(view)
        else:
            nodes, pairs = np.unique(pairs, return_inverse=True)
            output = model.on_nodes(view, nodes)
        ends = torch.as_tensor(pairs.reshape(2, -1).astype(np.int32), device=view.device)
        targets = torch.as_tensor(truth, dtype=torch.float32, device=view.device)

        def criterion(values: Tensor, head: int = 0, focal: float = 0.0) -> Tensor:
            logits = learner.decoders[head](values, ends, inputs)
            return F.binary_cross_entropy_with_logits(logits, targets)

        return model.loss(output, criterion)

    def validate(self, learner: Learner, head: int = 0) -> tuple[float, float]:
        output = learner.model(self.view)
        roles = (output.values, *output.branches)[head]
        logits = learner.decoders[head](roles, self._val_pairs, self._val_inputs).cpu().numpy()
        edges, non_edges = np.split(logits, 2)
        loss = np.logaddexp(0, np.concatenate([-edges, non_edges])).mean()
        return metrics.auc(edges, non_edges), float(loss)

    def evaluate(self, learners: list[Learner]) -> Evaluation:
        heuristics = link_heuristics(self.view.adjacency, self._graph.features)
        val, test = (self._exam(part, heuristics) for part in (self.split.val, self.split.test))
        score = pair_scorer(learners, self.view, self._graph.directed)
        threshold = val.threshold(score)
        references = {
            name: test.scores(heuristic.of_pairs, val.threshold(heuristic.of_pairs))
            for name, heuristic in heuristics.items()
        }
        scores = (val.scores(score, threshold), test.scores(score, threshold))
        return Evaluation(*scores, {"threshold": threshold}, references)

    def _exam(self, part: HeldOut, heuristics: dict[str, PathSum]) -> "Exam":
        graph = self._graph
        # The held-out edges are in random order, so the first ones are a seeded sample.
        sources = part.edges[0, : max(20, min(HARD_EDGES, HARD_BUDGET // graph.nodes))]
        forbidden = forbidden_pairs(graph, self.protocol)
        rivals = hard_targets(heuristics, sources, forbidden, self.split.nodes)
        return Exam(part, ~EdgeSet(graph.adjacency).holds(part.edges[::-1]), rivals)


def link_learner(model: Model) -> Learner:
    return Learner(model, [PairDecoder(model.settings) for _ in range(1 + len(model.branch_names))])


@dataclass(frozen=True)
class Exam:
    part: HeldOut
    one_way: np.ndarray
    """Which held-out edges have no reverse anywhere in the graph."""
    rivals: np.ndarray
    """The hard negative targets of the first held-out edges, padded with -1."""

    def threshold(self, score: Scorer) -> float:
        return metrics.best_threshold(score(self.part.edges), score(self.part.non_edges))

    def scores(self, score: Scorer, threshold: float) -> Scores:
        edges = self.part.edges
        rows, _ = real = np.nonzero(self.rivals >= 0)
        groups = [edges, self.part.non_edges, edges[::-1, self.one_way]]
        groups.append(np.stack([edges[0, rows], self.rivals[real]]))
        ends = np.cumsum([group.shape[1] for group in groups])[:-1]
        positives, negatives, turned, rivals = np.split(score(np.hstack(groups)), ends)
        ahead = np.bincount(rows, rivals >= positives[rows], minlength=len(self.rivals))
        scores = {
            "accuracy": metrics.pair_accuracy(positives, negatives, threshold),
            **metrics.ranking_scores(positives, negatives),
            "hard_mrr": 100 * float(np.mean(1 / (1 + ahead))),
        }
        if len(turned):
            scores["direction_accuracy"] = 100 * float(np.mean(positives[self.one_way] > turned))
            scores["one_way_auc"] = metrics.auc(positives[self.one_way], negatives)
        return scores
