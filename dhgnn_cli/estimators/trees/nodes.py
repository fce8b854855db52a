"""Trees for the node task."""

import time

import numpy as np
from scipy.special import log_expit

from dhgnn_cli.estimators.trees.booster import Booster, environment
from dhgnn_cli.estimators.votes.voter import Cases, Voter
from dhgnn_cli.models.estimator import FitSummary
from dhgnn_cli.weights import Weights

FEW_CLASSES = 4
DROP = ()
SHARED_GROUPS = ("own", "structure")


class NodeTrees(Voter):
    booster: Booster
    groups: list[str]
    shared: bool

    def learn(self, train: Cases, val: Cases) -> FitSummary:
        start, places = time.perf_counter(), train.wanted.shape[1]
        self.shared = places > 1 and (
            self.target.kind == "multi" or places > FEW_CLASSES or places < self.target.width
        )
        self.groups = [
            n for n in train.columns if n not in DROP and (n in SHARED_GROUPS or not self.shared)
        ]
        goal = {"objective": "l2" if self.target.kind == "number" else "binary"}
        wanted = [cases.wanted.ravel() for cases in (train, val)]
        if places > 1 and not self.shared:
            goal = {"objective": "multiclass", "num_class": places}
            wanted = [cases.wanted.argmax(axis=1) for cases in (train, val)]
        rows = zip(map(self._table, (train, val)), wanted, strict=True)
        self.booster = found = Booster.fit(*rows, self.settings, self.context, **goal)
        each = 1000 * (time.perf_counter() - start) / max(found.rounds, 1)
        return FitSummary(None, 0, found.best_round, found.rounds, each, environment=environment())

    def rate(self, cases: Cases) -> np.ndarray:
        scores = self.booster.outputs(self._table(cases)).reshape(len(cases), -1)
        return log_expit(scores) if self.shared and self.target.kind == "class" else scores

    def learnt(self) -> Weights:
        return Weights(
            {"trees": self.booster.array()}, {"groups": self.groups, "shared": self.shared}
        )

    def recall(self, learnt: Weights) -> None:
        self.booster = Booster.load(learnt.arrays["trees"], self.context)
        self.groups, self.shared = learnt.notes["groups"], learnt.notes["shared"]

    def _table(self, cases: Cases) -> np.ndarray:
        found = cases.evidence
        votes = np.concatenate([found.shares, found.guesses])
        of_node = np.hstack([cases.table(self.groups), np.log(found.weights.T + 1e-30)])
        if not self.shared:
            return np.hstack(
                [
                    votes.transpose(1, 0, 2).reshape(len(cases), -1),
                    of_node,
                    np.zeros((len(cases), 1), np.float32),
                ]
            )
        leads = votes - votes.max(axis=2, keepdims=True)
        each = np.concatenate([votes, leads, self.prior[found.candidates][None]])
        places = found.candidates.shape[1]
        return np.hstack([each.reshape(len(each), -1).T, of_node.repeat(places, axis=0)])
