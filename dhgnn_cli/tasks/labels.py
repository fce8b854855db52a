"""The targets of the node task: a class, a number, or several labels."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import logsumexp

from dhgnn_cli.data.catalog import is_reserved
from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.tasks import scoring
from dhgnn_cli.tasks.target import Calibration, Columns, Scored, Target, YesOrNo

# A number is heavy-tailed if its 99th percentile of distance from the median is this many times
# the typical distance. A normal distribution has 4, an exponential one 8.
HEAVY_TAIL = 12
# The logits among which the threshold for several labels is chosen.
LOWEST_CUT, CUT_STEP, CUTS = -8.0, 0.125, 128

Calibrated = Sequence[tuple[np.ndarray, Calibration, Any]]
"""The outputs of one run or several, each with its calibration and its split's target."""


@dataclass(frozen=True)
class NodeTarget(Target):
    reference: ClassVar[str]
    """What the best constant prediction is called."""

    @classmethod
    @abstractmethod
    def fit(cls, graph: Graph) -> Self:
        """From a graph that has the training labels alone."""

    @abstractmethod
    def constant(self, truth: np.ndarray) -> np.ndarray:
        """The one row of outputs that suits all these labels best."""

    @abstractmethod
    def calibrate(self, outputs: np.ndarray, truth: np.ndarray) -> Calibration: ...

    @abstractmethod
    def scores(
        self, outputs: np.ndarray, truth: np.ndarray, calibration: Calibration
    ) -> Scored: ...

    @abstractmethod
    def columns(self, runs: Calibrated) -> Columns:
        """What `predict` writes beside the ids."""

    def chances(self, runs: Calibrated) -> np.ndarray:
        """The runs' mean `expected`, each at its own temperature."""
        each = (self.expected(o.astype(float) / c.get("temperature", 1)) for o, c, _ in runs)
        return np.asarray(sum(each)) / len(runs)

    @abstractmethod
    def labels_of(self, graph: Graph) -> np.ndarray:
        """The labels of a graph that may have changed since, in this target's terms."""


@dataclass(frozen=True)
class Classes(NodeTarget):
    kind = "class"
    reference = "majority class"

    names: list[str]
    rare: int = 1
    """Of two classes, the one with fewer training nodes."""
    thresholded: bool = False
    """Whether `rare` is predicted from a probability that validation chooses, and not from ½."""

    @classmethod
    def fit(cls, graph: Graph) -> Self:
        sizes = np.bincount(graph.labels[graph.labelled], minlength=2)
        # The literature scores the catalogue's graphs by the likeliest class.
        thresholded = graph.metric == "auc" and not is_reserved(graph.name)
        return cls(graph.metric, list(graph.class_names), int(sizes[1] <= sizes[0]), thresholded)

    @property
    def width(self) -> int:
        return len(self.names)

    def encode(self, truth: np.ndarray) -> np.ndarray:
        return (truth[:, None] == np.arange(self.width)).astype(np.float32)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return np.exp(scoring.log_softmax(outputs))

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        return scoring.cross_entropy(outputs, truth)

    def score(self, outputs: np.ndarray, truth: np.ndarray) -> float | None:
        if self.metric == "accuracy":
            return scoring.accuracy(outputs.argmax(1), truth)
        margins = self._margins(outputs, truth)
        return scoring.auc(*margins) if all(map(len, margins)) else None

    def average(self, members: Sequence[np.ndarray]) -> np.ndarray:
        logs = np.stack([scoring.log_softmax(outputs) for outputs in members])
        return logs[0] if len(logs) == 1 else logsumexp(logs, axis=0) - math.log(len(logs))

    def constant(self, truth: np.ndarray) -> np.ndarray:
        return np.log((np.bincount(truth, minlength=self.width) + 0.5) / len(truth))

    def calibrate(self, outputs: np.ndarray, truth: np.ndarray) -> Calibration:
        found = {"temperature": scoring.best_temperature(outputs, truth)}
        if self.thresholded and (rare := truth == self.rare).any():
            chances = self.chances([(outputs, found, self)])[:, self.rare]
            found["threshold"] = scoring.best_threshold(chances[rare], chances[~rare], by_f1=True)
        return found

    def scores(self, outputs: np.ndarray, truth: np.ndarray, calibration: Calibration) -> Scored:
        predicted = self.decided([(outputs, calibration, self)])
        scores = {
            "accuracy": scoring.accuracy(predicted, truth),
            "macro_f1": scoring.macro_f1(predicted, truth),
        }
        if self.width > 2:
            return Scored(scores)
        margins = self._margins(outputs, truth)
        if not all(map(len, margins)):
            reason = f"no node is of the class '{self.names[1 - truth[0]]}'"
            return Scored(scores, dict.fromkeys(("auc", "ap"), reason))
        ranking = {"auc": scoring.auc(*margins), "ap": scoring.average_precision(*margins)}
        return Scored(scores | ranking)

    def columns(self, runs: Calibrated) -> Columns:
        chances, predicted = self.chances(runs), self.decided(runs)
        confidence = np.take_along_axis(chances, predicted[:, None], 1)[:, 0].round(4)
        return {"prediction": np.array(self.names, object)[predicted], "confidence": confidence}

    def labels_of(self, graph: Graph) -> np.ndarray:
        # The last entry is where UNLABELLED, being -1, lands.
        return np.append(_places(graph.class_names, self.names), UNLABELLED)[graph.labels]

    def decided(self, runs: Calibrated) -> np.ndarray:
        chances = self.chances(runs)
        fitted = [found for _, found, own in runs if own.rare == self.rare]
        if thresholds := [found["threshold"] for found in fitted if "threshold" in found]:
            return np.where(chances[:, self.rare] > np.mean(thresholds), self.rare, 1 - self.rare)
        return chances.argmax(1)

    def _margins(self, outputs: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        margin = outputs[:, self.rare] - outputs[:, 1 - self.rare]
        return margin[truth == self.rare], margin[truth != self.rare]


@dataclass(frozen=True)
class Number(NodeTarget):
    kind = "number"
    reference = "mean label"

    mean: float
    scale: float
    low: float
    high: float
    """With `low`, the range of the training labels on the outputs' scale."""
    knee: float | None = None
    """A heavy-tailed number x is learnt as asinh(x / knee): its log, but for zero and sign."""

    @classmethod
    def fit(cls, graph: Graph) -> Self:
        values, knee = graph.labels[graph.labelled], None
        distances = np.abs(values - np.median(values))
        if distances.any():
            typical, far = np.quantile(distances[distances > 0], [0.5, 0.99])
            if far > HEAVY_TAIL * typical:
                knee = float(np.quantile(np.abs(values[values != 0]), 0.05))
                values = np.arcsinh(values / knee)
        mean, scale = float(values.mean()), float(values.std()) or 1.0
        low, high = ((float(end) - mean) / scale for end in (values.min(), values.max()))
        return cls("r2" if knee is None else "log_r2", mean, scale, low, high, knee)

    @property
    def width(self) -> int:
        return 1

    def encode(self, truth: np.ndarray) -> np.ndarray:
        values = truth if self.knee is None else np.arcsinh(truth / self.knee)
        return ((values - self.mean) / self.scale).astype(np.float32)[:, None]

    def decode(self, outputs: np.ndarray, shift: float = 0) -> np.ndarray:
        values = outputs[:, 0].astype(float)
        if self.knee is None:
            return (values + shift) * self.scale + self.mean
        # Undoing a logarithm would make an astronomic number of a small overshoot.
        values = values.clip(self.low, self.high) + shift
        return self.knee * np.sinh(values * self.scale + self.mean)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        return float(np.mean((outputs - self.encode(truth)) ** 2)) / 2

    def score(self, outputs: np.ndarray, truth: np.ndarray) -> float | None:
        wanted = self.encode(truth).astype(float)
        return scoring.r2(outputs, wanted) if np.ptp(wanted) else None

    def average(self, members: Sequence[np.ndarray]) -> np.ndarray:
        return np.asarray(np.mean(members, axis=0))

    def constant(self, truth: np.ndarray) -> np.ndarray:
        return self.encode(truth).mean(0)

    def calibrate(self, outputs: np.ndarray, truth: np.ndarray) -> Calibration:
        """The residuals between which a new one falls nine times in ten (split conformal)."""
        residuals = (self.encode(truth) - outputs)[:, 0]
        low, high = np.quantile(residuals, [0.05, 0.95], method="weibull")
        return {"low": min(0.0, float(low)), "high": max(0.0, float(high))}

    def scores(self, outputs: np.ndarray, truth: np.ndarray, calibration: Calibration) -> Scored:
        predicted = self.decode(outputs)
        errors = np.abs(predicted - truth)
        sizes = {"mae": float(errors.mean()), "rmse": float(np.mean(errors**2) ** 0.5)}
        if (score := self.score(outputs, truth)) is None:
            return Scored(sizes, dict.fromkeys((self.metric, "r2"), "all labels are equal"))
        return Scored({self.metric: score} | {"r2": scoring.r2(predicted, truth)} | sizes)

    def columns(self, runs: Calibrated) -> Columns:
        return {
            name: np.mean([own.decode(o, found.get(name, 0)) for o, found, own in runs], axis=0)
            for name in ("prediction", "low", "high")
        }

    def labels_of(self, graph: Graph) -> np.ndarray:
        return graph.labels if graph.labelled.any() else np.full(graph.nodes, np.nan)


@dataclass(frozen=True)
class SeveralLabels(YesOrNo, NodeTarget):
    kind = "multi"
    reference = "commonest labels"

    names: list[str]
    at_least_one: bool
    """Every training node has a label, so every node is given its likeliest."""

    @classmethod
    def fit(cls, graph: Graph) -> Self:
        each = bool(graph.labels[graph.labelled].any(axis=1).all())
        return cls("micro_f1", list(graph.class_names), each)

    @property
    def width(self) -> int:
        return len(self.names)

    def score(self, outputs: np.ndarray, truth: np.ndarray) -> float | None:
        return float(self._f1_by_cut(outputs, truth).max()) if truth.any() else None

    def constant(self, truth: np.ndarray) -> np.ndarray:
        counts = truth.sum(axis=0) + 0.5
        return np.log(counts / (len(truth) + 1 - counts))

    def calibrate(self, outputs: np.ndarray, truth: np.ndarray) -> Calibration:
        f1 = self._f1_by_cut(outputs, truth)
        best = np.flatnonzero(f1 == f1.max())
        return {"threshold": LOWEST_CUT + CUT_STEP * int(best[len(best) // 2])}

    def scores(self, outputs: np.ndarray, truth: np.ndarray, calibration: Calibration) -> Scored:
        if not (wanted := truth > 0).any():
            return Scored({}, dict.fromkeys(("micro_f1", "macro_f1", "ap"), "no node has a label"))
        given = self._boosted(outputs) >= calibration.get("threshold", 0)
        hits, mentions = (given & wanted).sum(0), given.sum(0) + wanted.sum(0)
        pairs = zip(outputs.T.copy(), wanted.T.copy(), strict=True)
        each = [scoring.average_precision(o[has], o[~has]) for o, has in pairs if has.any()]
        micro, macro = 200 * float(hits.sum() / mentions.sum()), scoring.mean_f1(hits, mentions)
        return Scored({"micro_f1": micro, "macro_f1": macro, "ap": float(np.mean(each))})

    def columns(self, runs: Calibrated) -> Columns:
        chances, given = self.chances(runs), self.decided(runs)
        # The mean chance of the labels given or, without any, that the likeliest is wrong too.
        counts = given.sum(1)
        confidence = (chances * given).sum(1) / np.maximum(counts, 1)
        return {
            "prediction": _joined(self.names, given),
            "confidence": np.where(counts > 0, confidence, 1 - chances.max(1)).round(4),
        }

    def labels_of(self, graph: Graph) -> np.ndarray:
        if not graph.labelled.any():
            return np.full((graph.nodes, self.width), UNLABELLED, np.int8)
        # A label that the graph has lost lands on the last column, of zeros.
        labels = np.pad(graph.labels, ((0, 0), (0, 1)))[:, _places(self.names, graph.class_names)]
        labels[~graph.labelled] = UNLABELLED
        return labels

    def decided(self, runs: Calibrated) -> np.ndarray:
        outputs = self.average([outputs for outputs, *_ in runs])
        return self._boosted(outputs) >= np.mean([found["threshold"] for _, found, _ in runs])

    def _boosted(self, outputs: np.ndarray) -> np.ndarray:
        if not self.at_least_one:
            return outputs
        boosted = outputs.copy()
        boosted[np.arange(len(outputs)), outputs.argmax(1)] = np.inf
        return boosted

    def _f1_by_cut(self, outputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Micro F1 at each of the CUTS. Counting by bins spares sorting nodes × labels values."""
        bins = ((self._boosted(outputs) - LOWEST_CUT) / CUT_STEP + 1).clip(0, CUTS).astype(np.uint8)
        given, hits = (
            np.bincount(some, minlength=CUTS + 1)[::-1].cumsum()[::-1]
            for some in (bins.ravel(), bins[truth > 0])
        )
        return np.asarray(200 * hits[1:] / np.maximum(given[1:] + hits[0], 1))


TARGETS: dict[str, Any] = {target.kind: target for target in (Classes, Number, SeveralLabels)}


def label_cells(graph: Graph) -> np.ndarray:
    """The known labels as a column of a table, empty where there is none."""
    if graph.label_kind == "multi":
        return _joined(graph.class_names, graph.labels > 0)
    if graph.label_kind == "number":
        return graph.labels
    return np.array([*graph.class_names, None], object)[graph.labels]


def _joined(names: Sequence[str], given: np.ndarray) -> np.ndarray:
    known = np.array(names, object)
    return np.array([";".join(known[row]) or None for row in given], object)


def _places(names: Sequence[str], among: Sequence[str]) -> np.ndarray:
    """Where each name stands among the others, or -1."""
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.int64)
