"""A graph's labels as any reader finds them, and the metric that suits them."""

from dataclasses import dataclass

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED, LabelKind

MIN_BALANCED_SHARE = 1 / 3


@dataclass(frozen=True)
class Labels:
    kind: LabelKind
    values: np.ndarray
    classes: tuple[str, ...] = ()

    @property
    def known(self) -> np.ndarray:
        if self.kind == "number":
            return ~np.isnan(self.values)
        return self.values.reshape(len(self.values), -1)[:, 0] != UNLABELLED

    @property
    def metric(self) -> str:
        if self.kind == "class":
            return headline_metric(self.values, len(self.classes))
        return "r2" if self.kind == "number" else "micro_f1"

    def of(self, nodes: int) -> np.ndarray:
        """The nodes after the table's last row have no label."""
        more = [(0, nodes - len(self.values))] + [(0, 0)] * (self.values.ndim - 1)
        gap = np.nan if self.kind == "number" else UNLABELLED
        return np.pad(self.values, more, constant_values=gap)


def headline_metric(labels: np.ndarray, classes: int) -> str:
    """With two unbalanced classes, accuracy rewards always naming the larger."""
    sizes = np.bincount(labels[labels != UNLABELLED])
    return "auc" if classes == 2 and sizes.min() < MIN_BALANCED_SHARE * sizes.sum() else "accuracy"
