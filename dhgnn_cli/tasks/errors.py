"""What the errors on the test nodes are, pooled over splits, as plain JSON. Shares are percents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented
from dhgnn_cli.tasks.labels import Classes, NodeTarget, Number, SeveralLabels
from dhgnn_cli.tasks.target import Calibration

BINS = 10
MOST_MATRIX_CLASSES, MOST_CONFUSIONS, CURVE_POINTS = 60, 20, 100
# Each band of degrees is this many times as wide as the one before.
DEGREE_STEP = 4


@dataclass(frozen=True)
class Tested:
    """One split's test nodes, and a run's outputs on them."""

    nodes: np.ndarray
    outputs: np.ndarray
    calibration: Calibration
    target: NodeTarget

    def call(self, method: str) -> Any:
        return getattr(self.target, method)([(self.outputs, self.calibration, self.target)])


def describe_errors(graph: Graph, splits: Sequence[Tested]) -> dict[str, Any]:
    nodes, target = np.concatenate([split.nodes for split in splits]), splits[0].target
    describe = {Classes: _classes, Number: _number, SeveralLabels: _several_labels}[type(target)]
    found, metric, per_node = describe(splits, graph.labels[nodes])
    degrees = np.diff(oriented(graph.adjacency, "undirected").indptr)[nodes]
    by_degree = {"metric": metric, "bands": _by_degree(degrees, per_node)}
    return {"kind": target.kind, "predictions": len(nodes), **found, "by_degree": by_degree}


def calibration_of(confidence: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    """Over ten bins of equal size, and with the mean gap in points."""
    bins = [
        {
            "confidence": _percent(confidence[own]),
            "accuracy": _percent(right[own]),
            "count": len(own),
        }
        for own in _equal_bins(confidence)
    ]
    gaps = sum(own["count"] * abs(own["confidence"] - own["accuracy"]) for own in bins)
    return {"error": gaps / len(right), "bins": bins}


def _classes(splits: Sequence[Tested], truth: np.ndarray) -> tuple[dict[str, Any], str, Any]:
    target: Any = splits[0].target
    names, chances, given = target.names, _pooled(splits, "chances"), _pooled(splits, "decided")
    counts = np.bincount(truth * len(names) + given, minlength=len(names) ** 2)
    matrix = counts.reshape(len(names), -1)
    mistakes = matrix * (1 - np.eye(len(names), dtype=int))
    worst = np.argsort(-mistakes.ravel(), kind="stable")[:MOST_CONFUSIONS]
    found: dict[str, Any] = {
        "classes": _per_class(names, matrix.diagonal(), matrix.sum(0), matrix.sum(1)),
        "confusion": matrix.tolist() if len(names) <= MOST_MATRIX_CLASSES else None,
        "confusions": [
            {"label": names[row], "prediction": names[column], "count": int(mistakes[row, column])}
            for row, column in zip(*np.divmod(worst, len(names)), strict=True)
            if mistakes[row, column]
        ],
        "calibration": calibration_of(chances[np.arange(len(given)), given], given == truth),
    }
    if len(names) == 2 and (rare := truth == target.rare).any():
        found["precision_recall"] = {"class": names[target.rare]}
        found["precision_recall"] |= _curve(chances[:, target.rare], rare)
    return found, "accuracy", 100.0 * (given == truth)


def _several_labels(splits: Sequence[Tested], truth: np.ndarray) -> tuple[dict[str, Any], str, Any]:
    target: Any = splits[0].target
    given, wanted = _pooled(splits, "decided"), truth > 0
    hits = given & wanted
    found: dict[str, Any] = {
        "classes": _per_class(target.names, hits.sum(0), given.sum(0), wanted.sum(0))
    }
    if given.any():
        found["calibration"] = calibration_of(_pooled(splits, "chances")[given], wanted[given])
    mentions = given.sum(1) + wanted.sum(1)
    return found, "node_f1", np.where(mentions, 200 * hits.sum(1) / np.maximum(mentions, 1), 100)


def _number(splits: Sequence[Tested], truth: np.ndarray) -> tuple[dict[str, Any], str, Any]:
    columns = [split.call("columns") for split in splits]
    given, low, high = (np.concatenate([own[key] for own in columns]) for key in columns[0])
    bins = []
    for own in _equal_bins(given):
        quantiles = np.quantile(truth[own] - given[own], [0.05, 0.5, 0.95]).tolist()
        spread = dict(zip(("low", "median", "high"), quantiles, strict=True))
        bins.append({"prediction": float(np.median(given[own])), "count": len(own), **spread})
    coverage = _percent((low <= truth) & (truth <= high))
    return {"residuals": bins, "coverage": coverage}, "mae", np.abs(truth - given)


def _pooled(splits: Sequence[Tested], method: str) -> np.ndarray:
    return np.concatenate([split.call(method) for split in splits])


def _per_class(
    names: list[str], hits: np.ndarray, given: np.ndarray, wanted: np.ndarray
) -> list[dict[str, Any]]:
    """Precision is None for a class that is never predicted, and recall for one without nodes."""
    return [
        {
            "name": name,
            "precision": 100 * hit / predicted if predicted else None,
            "recall": 100 * hit / support if support else None,
            "support": support,
        }
        for name, hit, predicted, support in zip(
            names, hits.tolist(), given.tolist(), wanted.tolist(), strict=True
        )
    ]


def _curve(chances: np.ndarray, positive: np.ndarray) -> dict[str, list[float]]:
    """At thresholds that find evenly many more positives each. Tied nodes pass together."""
    own = np.sort(chances[positive])[::-1]
    thresholds = np.unique(own[np.linspace(0, len(own) - 1, CURVE_POINTS).round().astype(int)])[
        ::-1
    ]
    found, given = (len(x) - np.sort(x).searchsorted(thresholds) for x in (own, chances))
    return {
        "threshold": thresholds.tolist(),
        "recall": (100 * found / len(own)).tolist(),
        "precision": (100 * found / given).tolist(),
    }


def _by_degree(degrees: np.ndarray, values: np.ndarray) -> list[dict[str, Any]]:
    """No neighbour, 1 to 3, 4 to 15, and so on."""
    starts = np.append(0, DEGREE_STEP ** np.arange(16))
    band = starts.searchsorted(degrees, "right") - 1
    return [
        {
            "low": int(starts[place]),
            "high": int(starts[place + 1] - 1),
            "count": int(np.count_nonzero(band == place)),
            "score": float(values[band == place].mean()),
        }
        for place in np.unique(band)
    ]


def _equal_bins(values: np.ndarray) -> list[np.ndarray]:
    return np.array_split(np.argsort(values, kind="stable"), min(BINS, len(values)))


def _percent(values: np.ndarray) -> float:
    return 100 * float(values.mean())
