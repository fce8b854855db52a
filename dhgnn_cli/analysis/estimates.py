"""Values by node and hop, and their mean with its interval."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dhgnn_cli.analysis.student import critical_t

HopRow = dict[str, Any]
"""`hop`; `ratio`, the measure over `nodes` nodes, or None; `interval`, None unless sampled."""


@dataclass(frozen=True)
class NodeRatios:
    nodes: np.ndarray
    values: np.ndarray
    """(hops, len(nodes)); NaN where the node has no labelled neighbour at that hop."""
    share: float = 1.0
    """Of the nodes that could be measured, the share that was; 0 for simulated walks."""
    terms: np.ndarray | None = None
    """Where the measure is a correlation, and not the mean of `values`: what it is the mean of."""

    def rows(self) -> list[HopRow]:
        terms, bounds = (self.values, (0, 1)) if self.terms is None else (self.terms, (-1, 1))
        return [mean_row(hop, own, self.share, bounds) for hop, own in enumerate(terms, 1)]


def mean_row(
    hop: int, values: np.ndarray, share: float = 1.0, bounds: tuple[float, float] = (0, 1)
) -> HopRow:
    """The mean of the values that are not NaN, with a 95% interval if they are a sample."""
    values = values[~np.isnan(values)].astype(np.float64)
    count = len(values)
    mean, interval = float(values.mean()) if count else None, None
    if mean is not None and share < 1:
        margin = np.inf
        if count > 1:
            margin = critical_t(count - 1) * np.sqrt(values.var(ddof=1) / count * (1 - share))
        interval = np.clip([mean - margin, mean + margin], *bounds).tolist()
    return {"hop": hop, "ratio": mean, "nodes": count, "interval": interval}


def divide(part: np.ndarray, whole: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(part, whole, out=np.full(part.shape, np.nan, dtype), where=whole > 0)
