"""Node classification."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.splits import NodeSplit
from dhgnn_cli.models.base import Model
from dhgnn_cli.models.view import View
from dhgnn_cli.store import Scores
from dhgnn_cli.training import metrics, team
from dhgnn_cli.training.task import Evaluation, Learner, mini_batches, visible_view


def mean_log_probabilities(learners: list[Learner], view: View) -> np.ndarray:
    members = torch.stack([learner.model(view).values.log_softmax(1) for learner in learners])
    return (members.logsumexp(0) - math.log(len(learners))).cpu().numpy()


def known_labels(labels: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    known = np.full_like(labels, UNLABELLED)
    known[nodes] = labels[nodes]
    return known


class NodeTask:
    def __init__(self, graph: Graph, split: NodeSplit, device: torch.device) -> None:
        self.split, self.split_hash = split, split.hash
        self.protocol = "random" if graph.masks is None else "given"
        self.metric, self.outputs = graph.metric, len(graph.class_names)
        known = known_labels(graph.labels, split.train)
        self.view = visible_view(graph.adjacency, graph.features, known, device)
        self._labels = graph.labels
        self._train, self._val, self._known = (
            torch.as_tensor(array, device=device) for array in (split.train, split.val, known)
        )

    def learner(self, model: Model) -> Learner:
        return Learner(model)

    def repeats_exactly(self, model: Model) -> bool:
        return model.batch_size is None and team.size() == 1

    def batches(self, model: Model, random: np.random.Generator) -> list[np.ndarray] | list[None]:
        if model.batch_size is None:
            return [None]
        train = self.split.train
        return [train[places] for places in mini_batches(len(train), model.batch_size, random)]

    def loss(self, learner: Learner, batch: np.ndarray | None) -> Tensor:
        model = learner.model
        if batch is None:
            output, nodes = model(self.view), None
        else:
            output = model.on_nodes(self.view, batch)
            nodes = torch.as_tensor(batch, device=self.view.device)
        return model.loss(output, partial(self._criterion, nodes))

    def _criterion(
        self,
        nodes: Tensor | None,
        values: Tensor,
        head: int = 0,
        focal: float = 0.0,
    ) -> Tensor:
        """`values` has a row for each of `nodes` or, without them, for every node."""
        train = self._train if nodes is None else nodes
        logits = values.index_select(0, train) if nodes is None else values
        # With classes along the rows, torch's softmax is vectorised however few they are.
        losses = -logits.T.log_softmax(0).gather(0, self._known.index_select(0, train)[None])[0]
        if focal:
            # The floor keeps the gradient finite for exponents below 1.
            losses = losses * (-(-losses).expm1()).clamp_min(1e-12) ** focal
        return losses.mean()

    def validate(self, learner: Learner, head: int = 0) -> tuple[float, float]:
        output = learner.model(self.view)
        values = (output.values, *output.branches)[head]
        logits = values.index_select(0, self._val).cpu().numpy()
        labels = self._labels[self.split.val]
        return _METRICS[self.metric](logits, labels), metrics.cross_entropy(logits, labels)

    def evaluate(self, learners: list[Learner]) -> Evaluation:
        logits = mean_log_probabilities(learners, self.view)
        val, test = ((logits[n], self._labels[n]) for n in (self.split.val, self.split.test))
        counts = np.bincount(self._labels[self.split.train], minlength=self.outputs)
        majority = _scores(np.tile(counts, (len(test[1]), 1)), test[1])
        calibration = {"temperature": metrics.best_temperature(*val)}
        return Evaluation(_scores(*val), _scores(*test), calibration, {"majority class": majority})


def _auc(logits: np.ndarray, labels: np.ndarray) -> float:
    margin = logits[:, 1] - logits[:, 0]
    return metrics.auc(margin[labels == 1], margin[labels == 0])


_METRICS = {"accuracy": metrics.accuracy, "macro_f1": metrics.macro_f1, "auc": _auc}


def _scores(logits: np.ndarray, labels: np.ndarray) -> Scores:
    binary = logits.shape[1] == 2
    return {k: score(logits, labels) for k, score in _METRICS.items() if binary or k != "auc"}
