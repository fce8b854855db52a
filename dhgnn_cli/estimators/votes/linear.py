"""A ridge regression from wide inputs, such as words, to the known labels, in folds.

It is solved afresh from whatever labels a graph has, as the other votes are counted afresh.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.estimators.votes.tally import Ranks

FOLDS, PERIODS = 5, 8
PENALTY, STEPS = 1.0, 10


def folds(ranks: Ranks, labelled: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each fold's nodes, and the labelled nodes whose labels all of those may hear."""
    levels, rank = np.unique(ranks.of_node[labelled]), ranks.of_node
    if ranks.in_time:
        # The last period starts after the last label, and so hears them all.
        ends = levels[
            np.linspace(0, len(levels) - 1, PERIODS + 1)[1:].astype(int)[: len(levels) and None]
        ]
        fold = np.searchsorted(np.unique(ends), rank)
    else:
        dealt = np.full(rank.max() + 1, FOLDS)
        dealt[levels] = np.random.default_rng(0).permutation(len(levels)) % FOLDS
        fold = dealt[rank]
    for own in np.unique(fold):
        heard = fold < own if ranks.in_time else fold != own
        yield np.flatnonzero(fold == own), np.flatnonzero(heard & labelled)


def ridge(rows: Any, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights and offsets, by conjugate gradients on every column of `wanted` at once."""
    mean = wanted.sum(axis=0) / max(len(wanted), 1)
    turned = rows.T.tocsr() if sp.issparse(rows) else rows.T
    residual = turned @ (wanted - mean)
    weights, direction, size = np.zeros_like(residual), residual.copy(), _dots(residual, residual)
    for _ in range(STEPS):
        bent = turned @ (rows @ direction) + np.float32(PENALTY) * direction
        step = size / _dots(direction, bent)
        weights += step * direction
        residual -= step * bent
        size, before = _dots(residual, residual), size
        direction *= size / before
        direction += residual
    return weights, mean


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->j", left, right).clip(1e-20))
