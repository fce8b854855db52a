"""What `trees` and `votes` share: from a graph and its known labels to cases to learn from."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.estimators.votes.description import Description
from dhgnn_cli.estimators.votes.evidence import Evidence
from dhgnn_cli.estimators.votes.linear import Regression
from dhgnn_cli.models.estimator import Estimator, FitSummary
from dhgnn_cli.tasks.base import Problem, Scorer
from dhgnn_cli.weights import Weights

# In nodes times candidates: the most that are trained on, stopped on, and scored at once.
MOST_TRAINING, MOST_VALIDATION, AT_ONCE = 1_000_000, 250_000, 100_000
# A node has one class, but may have many labels.
CANDIDATES_PER_CLASS = 3


@dataclass(frozen=True)
class Cases:
    """Some nodes, and all that is known of them."""

    evidence: Evidence
    columns: dict[str, np.ndarray]
    truth: np.ndarray
    """Empty when predicting."""

    def __len__(self) -> int:
        return len(self.evidence.candidates)


class Voter(Estimator):
    description: Description
    prior: np.ndarray
    """The mean of the encoded training labels."""
    floor: np.ndarray
    """The output of a class where it is no candidate, before any correction."""
    regression: Regression | None = None
    _counted: tuple[Graph, Evidence] | None = None

    @abstractmethod
    def learn(self, train: Cases, val: Cases) -> FitSummary:
        """The summary's score and loss are filled in afterwards."""

    @abstractmethod
    def outputs(self, cases: Cases) -> np.ndarray: ...

    @abstractmethod
    def learnt(self) -> Weights: ...

    @abstractmethod
    def recall(self, learnt: Weights) -> None: ...

    def fit(self, problem: Problem) -> FitSummary:
        graph, target, truth = problem.graph, self.target, problem.val_truth
        self.description = Description.fit(graph, getattr(self.settings, "graph", True))
        evidence, labels = self.evidence(graph), graph.labels[problem.train]
        encoded, self.regression = target.encode(labels), evidence.regression
        self.prior = encoded.mean(axis=0)
        self.floor = _floor(encoded, evidence.candidates[problem.train])
        train = self._sample(graph, problem.train, labels, MOST_TRAINING)
        val = self._sample(problem.val.graph, problem.val.items, truth, MOST_VALIDATION)
        summary = self.learn(train, val)
        found = self.scorer(problem.val.graph)(problem.val.items)
        return replace(summary, score=target.score(found, truth), loss=target.loss(found, truth))

    def evidence(self, graph: Graph) -> Evidence:
        if self._counted is None or not self._vote_alike(self._counted[0], graph):
            times = CANDIDATES_PER_CLASS if self.target.kind == "multi" else 1
            how = self.description, times * self.settings.candidates, self.regression
            self._counted = graph, Evidence.count(graph, self.target, *how)
        return self._counted[1]

    def _vote_alike(self, one: Graph, other: Graph) -> bool:
        """Fitting mostly asks about one graph, and `explain` about many that differ in a column."""
        same = one.wiring is other.wiring and one.labels is other.labels
        return same and self.description.same_wide(one, other)

    def columns(self, graph: Graph, nodes: np.ndarray) -> dict[str, np.ndarray]:
        return {name: block[nodes] for name, block in self.description.columns(graph).items()}

    def scorer(self, graph: Graph) -> Scorer:
        evidence = self.evidence(graph)

        def score(nodes: np.ndarray) -> np.ndarray:
            found = np.empty((len(nodes), self.target.width), np.float32)
            size = max(1, AT_ONCE // evidence.candidates.shape[1])
            for start in range(0, len(nodes), size):
                cases = self._cases(graph, evidence, nodes[start : start + size], np.empty(0))
                found[start : start + size] = self.outputs(cases)
            return found

        return score

    def weights(self) -> Weights:
        arrays, notes = {"prior": self.prior, "floor": self.floor}, {}
        if self.regression:
            arrays["regression"] = self.regression.weights.astype(np.float16)
            notes["labels"] = self.regression.labels
        parts = {"description": self.description.weights(), "learnt": self.learnt()}
        return Weights(arrays, notes).with_parts(parts)

    def load(self, weights: Weights, graph: Graph) -> None:
        self.prior, self.floor = weights.arrays["prior"], weights.arrays["floor"]
        if (stored := weights.arrays.get("regression")) is not None:
            self.regression = Regression(stored.astype(np.float32), weights.notes["labels"])
        self.description = Description.load(weights.part("description"))
        self.recall(weights.part("learnt"))

    def _cases(self, graph: Graph, votes: Evidence, nodes: np.ndarray, truth: np.ndarray) -> Cases:
        return Cases(votes.of(nodes), self.columns(graph, nodes), truth)

    def _sample(self, graph: Graph, nodes: np.ndarray, truth: np.ndarray, most: int) -> Cases:
        evidence = self.evidence(graph)
        # A node's columns take about the room of four candidates.
        if len(nodes) > (room := most // max(4, evidence.candidates.shape[1])):
            kept = np.random.default_rng(self.context.seeds).choice(len(nodes), room, replace=False)
            nodes, truth = nodes[kept], truth[kept]
        return self._cases(graph, evidence, nodes, truth)


def _floor(encoded: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Per class, the log of how often it was true where it was no candidate."""
    if encoded.shape[1] <= 2 or candidates.shape[1] == encoded.shape[1]:
        return np.zeros(encoded.shape[1], np.float32)
    passed = np.ones(encoded.shape, bool)
    np.put_along_axis(passed, candidates, False, 1)
    missed, chances = (encoded * passed).sum(axis=0), passed.sum(axis=0)
    usual = (missed.sum() + 0.5) / chances.sum()
    return np.asarray(np.log((missed + 1) / (chances + 1 / usual)), np.float32)
