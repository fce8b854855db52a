"""What `trees` and `votes` share: from a graph to evidence, and from scores to outputs."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.estimators.votes.description import Description
from dhgnn_cli.estimators.votes.evidence import Evidence
from dhgnn_cli.models.estimator import Estimator, FitSummary
from dhgnn_cli.tasks.base import Problem, Scorer
from dhgnn_cli.weights import Weights

# Nodes times candidates: the most that are trained on, stopped on, and scored at once.
MOST_TRAINING, MOST_VALIDATION, AT_ONCE = 1_500_000, 400_000, 200_000


@dataclass(frozen=True)
class Cases:
    """Some nodes, and all that is known of them."""

    evidence: Evidence
    columns: dict[str, np.ndarray]
    wanted: np.ndarray
    """(nodes, places): the encoded truth of each candidate. Empty when predicting."""

    def __len__(self) -> int:
        return len(self.evidence.candidates)

    def table(self, groups: list[str]) -> np.ndarray:
        blocks = [self.columns[name] for name in groups]
        return np.hstack([np.zeros((len(self), 0), np.float32), *blocks])


class Voter(Estimator):
    description: Description
    prior: np.ndarray
    """The mean of the encoded training labels."""
    floor: np.ndarray
    """The output of a class where it is no candidate."""
    _counted: tuple[Graph, Evidence] | None = None

    @abstractmethod
    def learn(self, train: Cases, val: Cases) -> FitSummary:
        """The summary's score and loss are filled in afterwards."""

    @abstractmethod
    def rate(self, cases: Cases) -> np.ndarray:
        """(nodes, places): each candidate's output."""

    @abstractmethod
    def learnt(self) -> Weights: ...

    @abstractmethod
    def recall(self, learnt: Weights) -> None: ...

    def fit(self, problem: Problem) -> FitSummary:
        graph, target, truth = problem.graph, self.target, problem.val_truth
        self.description = Description.fit(graph, getattr(self.settings, "graph", True))
        labels = graph.labels[problem.train]
        encoded = target.encode(labels)
        self.prior = encoded.mean(axis=0)
        self.floor = self._floor(encoded, self._evidence(graph).candidates[problem.train])
        train = self._sample(graph, problem.train, labels, MOST_TRAINING)
        val = self._sample(problem.val.graph, problem.val.items, truth, MOST_VALIDATION)
        summary = self.learn(train, val)
        outputs = self.scorer(problem.val.graph)(problem.val.items)
        return replace(
            summary, score=target.score(outputs, truth), loss=target.loss(outputs, truth)
        )

    def scorer(self, graph: Graph) -> Scorer:
        evidence = self._evidence(graph)

        def score(nodes: np.ndarray) -> np.ndarray:
            outputs = np.tile(self.floor, (len(nodes), 1))
            size = max(1, AT_ONCE // evidence.candidates.shape[1])
            for start in range(0, len(nodes), size):
                cases = self._cases(graph, evidence, nodes[start : start + size])
                rows = outputs[start : start + size]
                np.put_along_axis(rows, cases.evidence.candidates, self.rate(cases), 1)
            return outputs

        return score

    def weights(self) -> Weights:
        parts = {"description": self.description.weights(), "learnt": self.learnt()}
        return Weights({"prior": self.prior, "floor": self.floor}).with_parts(parts)

    def load(self, weights: Weights, graph: Graph) -> None:
        self.prior, self.floor = weights.arrays["prior"], weights.arrays["floor"]
        self.description = Description.load(weights.part("description"))
        self.recall(weights.part("learnt"))

    def _evidence(self, graph: Graph) -> Evidence:
        """Fitting, validation and the test mostly ask about one graph."""
        if self._counted is None or self._counted[0] is not graph:
            places = self.settings.candidates
            counted = Evidence.count(graph, self.target, self.description, self.prior, places)
            self._counted = graph, counted
        return self._counted[1]

    def _cases(self, graph: Graph, evidence: Evidence, nodes: np.ndarray) -> Cases:
        columns = {name: block[nodes] for name, block in self.description.columns(graph).items()}
        return Cases(evidence.of(nodes), columns, np.empty(0))

    def _sample(self, graph: Graph, nodes: np.ndarray, truth: Any, most: int) -> Cases:
        evidence = self._evidence(graph)
        if len(nodes) > (room := most // evidence.candidates.shape[1]):
            kept = np.random.default_rng(self.context.seeds).choice(len(nodes), room, replace=False)
            nodes, truth = nodes[kept], truth[kept]
        cases = self._cases(graph, evidence, nodes)
        wanted = np.take_along_axis(self.target.encode(truth), cases.evidence.candidates, 1)
        return replace(cases, wanted=wanted)

    def _floor(self, encoded: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The log of how often a class was true though no candidate, in training."""
        if candidates.shape[1] in (1, self.target.width):
            return np.zeros(self.target.width, np.float32)
        passed = np.ones(encoded.shape, bool)
        np.put_along_axis(passed, candidates, False, 1)
        missed, chances = (encoded * passed).sum(axis=0), passed.sum(axis=0)
        usual = (missed.sum() + 0.5) / chances.sum()
        return np.log((missed + 1) / (chances + 1 / usual)).astype(np.float32)
