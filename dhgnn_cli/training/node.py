"""Node classification."""

import math
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.splits import NodeSplit
from dhgnn_cli.models.base import Model
from dhgnn_cli.models.view import View
from dhgnn_cli.store import Scores
from dhgnn_cli.training import metrics
from dhgnn_cli.training.task import Evaluation, Learner, visible_view

# Consistency targets are the last predictions at this temperature, phased in over these epochs.
TEACHER_TEMPERATURE = 0.5
CONSISTENCY_RAMP = 50


def mean_log_probabilities(learners: list[Learner], view: View) -> np.ndarray:
    members = torch.stack([learner.model(view).values.log_softmax(1) for learner in learners])
    return (members.logsumexp(0) - math.log(len(learners))).cpu().numpy()


def known_labels(labels: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    known = np.full_like(labels, UNLABELLED)
    known[nodes] = labels[nodes]
    return known


class NodeTask:
    repeats_exactly = True

    def __init__(self, graph: Graph, split: NodeSplit, settings: Any, device: torch.device) -> None:
        self.settings, self.split, self.split_hash = settings, split, split.hash
        self.protocol = "random" if graph.masks is None else "given"
        self.metric, self.outputs = graph.metric, len(graph.class_names)
        known = known_labels(graph.labels, split.train)
        self.view = visible_view(graph.adjacency, graph.features, known, device)
        self._labels = graph.labels
        self._train, self._val, self._train_labels = (
            torch.as_tensor(array, device=device)
            for array in (split.train, split.val, known[split.train])
        )

    def learner(self, model: Model) -> Learner:
        return Learner(model)

    def begin(self) -> None:
        if self.settings.consistency:
            self._teacher = torch.zeros(self.outputs, self.view.nodes, device=self.view.device)
            self._ramp = torch.zeros((), device=self.view.device)

    def loss(self, learner: Learner) -> Tensor:
        output = learner.model(self.view)
        return learner.model.loss(output, partial(self._criterion, output.counted))

    def _criterion(
        self, counted: Tensor | None, values: Tensor, head: int = 0, focal: float = 0.0
    ) -> Tensor:
        # With classes along the rows, torch's softmax is vectorised however few they are.
        log_shares = values.index_select(0, self._train).T.log_softmax(0)
        losses = -log_shares.gather(0, self._train_labels[None])[0]
        if focal:
            # The floor keeps the gradient finite for exponents below 1.
            losses = losses * (-(-losses).expm1()).clamp_min(1e-12) ** focal
        if smoothing := self.settings.label_smoothing:
            losses = (1 - smoothing) * losses - smoothing * log_shares.mean(0)
        if counted is None:
            loss = losses.mean()
        else:
            weights = counted.index_select(0, self._train)
            loss = (losses * weights).sum() / weights.sum().clamp_min(1)
        if self.settings.consistency:
            gap = (values.T.softmax(0) - self._teacher).square().sum() / len(values)
            loss = loss + self.settings.consistency * self._ramp * gap
        return loss

    def validate(self, learner: Learner, head: int = 0) -> tuple[float, float]:
        output = learner.model(self.view)
        values = (output.values, *output.branches)[head]
        if self.settings.consistency:
            self._teacher.copy_((values.T / TEACHER_TEMPERATURE).softmax(0))
            self._ramp.add_(1 / CONSISTENCY_RAMP).clamp_(max=1)
        logits = values.index_select(0, self._val).cpu().numpy()
        labels = self._labels[self.split.val]
        return _scores(logits, labels)[self.metric], metrics.cross_entropy(logits, labels)

    def evaluate(self, learners: list[Learner]) -> Evaluation:
        logits = mean_log_probabilities(learners, self.view)
        val, test = ((logits[n], self._labels[n]) for n in (self.split.val, self.split.test))
        counts = np.bincount(self._labels[self.split.train], minlength=self.outputs)
        majority = _scores(np.tile(counts, (len(test[1]), 1)), test[1])
        calibration = {"temperature": metrics.best_temperature(*val)}
        return Evaluation(_scores(*val), _scores(*test), calibration, {"majority class": majority})


def _scores(logits: np.ndarray, labels: np.ndarray) -> Scores:
    scores = {
        "accuracy": metrics.accuracy(logits, labels),
        "macro_f1": metrics.macro_f1(logits, labels),
    }
    if logits.shape[1] == 2:
        margin = logits[:, 1] - logits[:, 0]
        scores["auc"] = metrics.auc(margin[labels == 1], margin[labels == 0])
    return scores
