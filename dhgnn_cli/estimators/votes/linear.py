"""The linear vote: a ridge regression from wide inputs, such as words, to the known labels.

It is solved afresh, in folds, from the labels that a graph has, as the other votes are counted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.estimators.votes.tally import Ranks

FOLDS, PERIODS = 5, 8
PENALTY, STEPS = 1.0, 8


@dataclass(frozen=True)
class Regression:
    weights: np.ndarray
    """From the inputs to how far a node's encoded label lies from the mean."""
    labels: int
    """How many it was fitted on."""

    @classmethod
    def fit(cls, rows: Any, centred: np.ndarray) -> Self:
        """By conjugate gradients, on every column of `centred` at once."""
        turned = rows.T.tocsr() if sp.issparse(rows) else rows.T
        residual = turned @ centred
        weights, heading, size = np.zeros_like(residual), residual.copy(), _dots(residual, residual)
        for _ in range(STEPS):
            bent = turned @ (rows @ heading) + np.float32(PENALTY) * heading
            step = size / _dots(heading, bent)
            weights += step * heading
            residual -= step * bent
            size, before = _dots(residual, residual), size
            heading *= size / before
            heading += residual
        return cls(weights, len(centred))


def guesses(
    wide: Any,
    labels: sp.csr_array,
    labelled: np.ndarray,
    ranks: Ranks,
    steps: Sequence[sp.csr_array],
    stored: Regression | None,
) -> tuple[np.ndarray, Regression]:
    """(1 + steps, nodes, width): each node's guess, and its mean over each step's neighbours.

    Also the regression of the last fold, whose nodes may hear every label. `stored` takes its
    place in a graph that has lost most of the labels of training.
    """
    found = np.empty((1 + len(steps), *labels.shape), np.float32)
    for nodes, heard in _folds(ranks, labelled):
        known = labels[heard].toarray()
        known -= known.sum(axis=0) / max(len(known), 1)
        if stored and len(heard) == np.count_nonzero(labelled) < stored.labels / 2:
            regression = stored
        else:
            regression = Regression.fit(wide[heard], known)
        # The neighbours' guesses come from this fold's regression too: those of their own folds
        # have heard this fold's labels.
        guess = wide @ regression.weights
        guess[heard] = known
        for place, near in enumerate([guess[nodes], *(step[nodes] @ guess for step in steps)]):
            found[place, nodes] = near
    return found, regression


def _folds(ranks: Ranks, labelled: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each fold's nodes, and the labelled nodes that all of those may hear."""
    levels, rank = np.unique(ranks.of_node[labelled]), ranks.of_node
    if ranks.in_time:
        ends = [period[-1] for period in np.array_split(levels, PERIODS) if len(period)]
        fold = np.searchsorted(ends, rank)
    else:
        dealt = np.full(rank.max() + 1, FOLDS)
        dealt[levels] = np.random.default_rng(0).permutation(len(levels)) % FOLDS
        fold = dealt[rank]
    for own in np.unique(fold):
        heard = fold < own if ranks.in_time else fold != own
        yield np.flatnonzero(fold == own), np.flatnonzero(heard & labelled)


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->j", left, right).clip(1e-20))
