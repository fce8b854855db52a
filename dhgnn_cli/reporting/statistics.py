"""Means and intervals over splits. Standard library only, so that `report` starts at once."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal

from dhgnn_cli.store import RunRecord


def summary(values: Iterable[float]) -> dict[str, float]:
    """The deviation is the population's, as the literature reports it."""
    sample = list(values)
    mean = math.fsum(sample) / len(sample)
    variance = math.fsum((value - mean) ** 2 for value in sample) / len(sample)
    return {"mean": mean, "std": math.sqrt(variance)}


def summarise(
    records: Iterable[RunRecord], part: Literal["val", "test"]
) -> dict[str, dict[str, float]]:
    """Each metric, over the records that have it."""
    values: dict[str, list[float]] = {}
    for record in records:
        for metric, value in getattr(record, part).items():
            values.setdefault(metric, []).append(value)
    return {metric: summary(sample) for metric, sample in values.items()}


def paired_difference(a: Sequence[float], b: Sequence[float]) -> dict[str, Any]:
    """The `mean` of a minus b and its 95% t interval. One pair has None for `low` and `high`."""
    differences = summary(x - y for x, y in zip(a, b, strict=True))
    mean, freedom = differences["mean"], len(a) - 1
    if not freedom:
        return {"mean": mean, "low": None, "high": None}
    margin = _critical_t(freedom) * differences["std"] / math.sqrt(freedom)
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


@cache
def _critical_t(freedom: int) -> float:
    """The t with P(|T| < t) = 0.95, by bisection on the angle atan(t / √freedom)."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, freedom) < 0.95 else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _central_mass(angle: float, freedom: int) -> float:
    """P(|T| < √freedom · tan(angle)), which is a finite series for a whole `freedom`."""
    odd, cosine = freedom % 2, math.cos(angle)
    term, series = math.sin(angle) * cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + series) * 2 / math.pi if odd else series
