"""Trees for the node task.

A tree per class and round is slow with many classes, and learns little from a class of few nodes.
So there, trees that all classes share come first: a row is a node and one of its candidates. Each
class's own trees then add what is particular to it.
"""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import log_expit

from dhgnn_cli.estimators.trees.booster import Booster, Rows, environment
from dhgnn_cli.estimators.votes.voter import Cases, Voter
from dhgnn_cli.models.estimator import FitSummary
from dhgnn_cli.weights import Weights

# Up to the first number, classes need no shared trees. Past the second, they get none of their own.
FEW_CLASSES, MANY_CLASSES = 8, 100
# Where own trees follow, each of the two kinds learns this much faster, and gives up sooner.
HASTE = 2
# So do trees on more nodes than this, whose steps are less noisy: by the root of the ratio.
MANY_NODES, MOST_HASTE = 10_000, 3
# Shared trees that go on past this share of `rounds` are learning what own trees learn faster.
SHARED_ROUNDS = 0.12
# A few greedy rounds choose the columns: those with this share of their gain, or else this many.
PILOT = {"rounds": 20, "stop_after": 3, "shrinkage": 0.3, "random_cuts": False}
# Finding the bins of every column would take longer than those rounds.
COARSE_BINS: dict[str, Any] = {"max_bin": 31, "bin_construct_sample_cnt": 1500}
KEPT_GAIN, FEWEST_KEPT = 0.95, 32
# LightGBM rules out a class that training lacks, which would spoil a temperature and a blend.
WIDEST_GAP = 16


class NodeTrees(Voter):
    boosters: dict[str, Booster]
    """`shared`, `own`, or both."""
    kept: np.ndarray = np.empty(0, np.int64)
    """The columns of the own trees."""

    def learn(self, train: Cases, val: Cases) -> FitSummary:
        start, both, target = time.perf_counter(), (train, val), self.target
        shares, owns = self._kinds()
        self.boosters, settings = {}, self.settings
        haste = np.clip(
            (len(train) / MANY_NODES) ** 0.5, HASTE if shares and owns else 1, MOST_HASTE
        )
        wait = math.ceil(settings.stop_after / min(haste, HASTE) ** 2)
        settings = settings.model_copy(
            update={"shrinkage": float(haste * settings.shrinkage), "stop_after": wait}
        )
        if shares:
            rounds = 1 + int(SHARED_ROUNDS * settings.rounds) if owns else settings.rounds
            rows = [(self._pairs(cases), self._of_candidates(cases).ravel()) for cases in both]
            first = settings.model_copy(update={"rounds": rounds})
            self.boosters["shared"] = Booster.fit(
                rows[0], rows[1], first, self.context, objective="binary"
            )
        if owns:
            goal: dict[str, Any] = {"objective": "l2" if target.kind == "number" else "binary"}
            wanted = [target.encode(cases.truth)[:, -1].copy() for cases in both]
            if target.width > 2:
                goal = {"objective": "multiclass", "num_class": target.width}
                wanted = [cases.truth for cases in both]
            if shares:
                goal["starts"] = [self._shared_outputs(cases) for cases in both]
            rows = list(zip(map(self._nodes, both), wanted, strict=True))
            self.kept = self._useful_columns(rows[0], rows[1], goal)
            rows = [(table.take(self.kept, axis=1), labels) for table, labels in rows]
            self.boosters["own"] = Booster.fit(rows[0], rows[1], settings, self.context, **goal)
        best = sum(booster.best_round for booster in self.boosters.values())
        rounds = sum(booster.rounds for booster in self.boosters.values())
        each = 1000 * (time.perf_counter() - start) / max(rounds, 1)
        return FitSummary(None, 0, best, rounds, each, environment=environment())

    def outputs(self, cases: Cases) -> np.ndarray:
        outputs = np.zeros((len(cases), self.target.width), np.float32)
        if "shared" in self.boosters:
            outputs += self._shared_outputs(cases)
        if "own" in self.boosters:
            own = self.boosters["own"].outputs(self._nodes(cases).take(self.kept, axis=1))
            # Of two classes, the trees score the second.
            outputs[:, -own.shape[1] :] += own
        if self.target.kind == "class" and self.target.width > 2:
            outputs = np.maximum(outputs, outputs.max(axis=1, keepdims=True) - WIDEST_GAP)
        return outputs

    def learnt(self) -> Weights:
        trees = Weights({name: booster.array() for name, booster in self.boosters.items()})
        return Weights({"kept": self.kept}).with_parts({"trees": trees})

    def recall(self, learnt: Weights) -> None:
        self.kept, trees = learnt.arrays["kept"], learnt.part("trees").arrays
        self.boosters = {name: Booster.load(array) for name, array in trees.items()}

    def _kinds(self) -> tuple[bool, bool]:
        """Whether there are shared trees, and whether there are own ones."""
        if self.target.kind == "multi":
            return True, False
        width = self.target.width
        return width > max(2, min(FEW_CLASSES, self.settings.candidates)), width <= MANY_CLASSES

    def _useful_columns(self, train: Rows, val: Rows, goal: dict[str, Any]) -> np.ndarray:
        """Without the others, trees are quicker and less misled."""
        if train[0].shape[1] <= FEWEST_KEPT:
            return np.arange(train[0].shape[1])
        quiet = replace(self.context, on_epoch=None)
        settings = self.settings.model_copy(update=PILOT)
        gains = Booster.fit(train, val, settings, quiet, **goal, **COARSE_BINS).gains
        order = np.argsort(-gains, kind="stable")
        enough = np.searchsorted(gains[order].cumsum(), KEPT_GAIN * gains.sum()) + 1
        return np.sort(order[: max(FEWEST_KEPT, enough)])

    def _of_candidates(self, cases: Cases) -> np.ndarray:
        return np.take_along_axis(self.target.encode(cases.truth), cases.evidence.candidates, 1)

    def _shared_outputs(self, cases: Cases) -> np.ndarray:
        scores = self.boosters["shared"].outputs(self._pairs(cases)).reshape(len(cases), -1)
        scores = log_expit(scores) if self.target.kind == "class" else scores
        outputs = np.tile(self.floor, (len(cases), 1))
        np.put_along_axis(outputs, cases.evidence.candidates, scores, 1)
        return outputs

    def _nodes(self, cases: Cases) -> np.ndarray:
        """A row per node. The constant column serves a graph that has no other."""
        found, blocks = cases.evidence, [np.zeros((len(cases), 1)), *cases.columns.values()]
        if "shared" in self.boosters:
            return np.hstack([*blocks, found.mix], dtype=np.float32)
        if found.candidates.shape[1] == 1:
            # Of a rare class, three neighbours say more than a share of a half.
            blocks += [*(found.shares * found.weights[:, :, None])]
        return np.hstack([*blocks, found.trust, *found.shares, *found.guesses], dtype=np.float32)

    def _pairs(self, cases: Cases) -> np.ndarray:
        """A row per node and candidate: its votes, their lead, and what is known of the node."""
        found = cases.evidence
        votes = np.concatenate([found.shares, found.guesses])
        leads = votes - votes.max(axis=2, keepdims=True)
        each = np.concatenate([votes, leads, self.prior[found.candidates][None]])
        groups = ("structure",) if self._kinds()[1] else ("structure", "own")
        blocks = [cases.columns[name] for name in groups if name in cases.columns]
        of_node = np.hstack([found.trust, *blocks]).repeat(found.candidates.shape[1], axis=0)
        return np.hstack([each.reshape(len(each), -1).T, of_node], dtype=np.float32)
