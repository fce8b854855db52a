"""Two small networks in NumPy, whose scores add up.

One scores a candidate from its votes, with the same weights for every class, and so learns from
few labels per class. The other scores all classes from the node's columns.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

Parameters = dict[str, np.ndarray]

OF_COLUMNS = ("columns", "column bias", "classes", "offset")
# The network of the columns overfits first, so these factors slow it and make it decay.
COLUMN_RATE, COLUMN_DECAY = 0.3, 10


@dataclass(frozen=True)
class Batch:
    votes: np.ndarray
    """(nodes, places, inputs): what is known of each candidate."""
    trust: np.ndarray
    """(nodes, inputs): how much each operator heard."""
    columns: np.ndarray
    candidates: np.ndarray
    start: np.ndarray
    """(nodes, width): the outputs that the networks add to."""

    def of(self, rows: np.ndarray) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))


def initial(batch: Batch, units: int, random: np.random.Generator) -> Parameters:
    votes, trust, columns = (a.shape[-1] for a in (batch.votes, batch.trust, batch.columns))

    def drawn(rows: int, among: int, count: int) -> np.ndarray:
        return random.standard_normal((rows, count), np.float32) / np.float32(max(among, 1) ** 0.5)

    width = batch.start.shape[1]
    zeros: dict[str, Any] = {"bias": units, "read": units, "direct": votes}
    zeros |= {"column bias": 2 * units, "classes": (2 * units, width), "offset": width}
    return {
        "votes": drawn(votes, votes + trust, units),
        "trust": drawn(trust, votes + trust, units),
        "columns": drawn(columns, columns, 2 * units),
    } | {name: np.zeros(shape, np.float32) for name, shape in zeros.items()}


def forward(own: Parameters, batch: Batch, kept: Any = 1) -> tuple[np.ndarray, Any]:
    """The outputs, and what `backward` needs. `kept` is the dropout's mask."""
    nodes, places, inputs = batch.votes.shape
    votes = batch.votes.reshape(nodes * places, inputs)
    shared = votes @ own["votes"]
    shared.reshape(nodes, places, -1)[:] += (batch.trust @ own["trust"] + own["bias"])[:, None]
    np.maximum(shared, 0, out=shared)
    hidden = np.maximum(batch.columns @ own["columns"] + own["column bias"], 0) * kept
    outputs = batch.start + hidden @ own["classes"] + own["offset"]
    scores = (shared @ own["read"] + votes @ own["direct"]).reshape(nodes, places)
    outputs[np.arange(nodes)[:, None], batch.candidates] += scores
    return outputs, (votes, shared, hidden, kept)


def backward(
    own: Parameters, batch: Batch, state: Any, by_class: np.ndarray, pull: float
) -> Parameters:
    """The slopes of a loss, given those in the outputs.

    The loss gains `pull` times the length of each column's weights, which drops useless columns.
    """
    errors = np.take_along_axis(by_class, batch.candidates, 1)
    (votes, shared, hidden, kept), flat = state, errors.ravel()
    lengths = np.sqrt(np.vecdot(own["columns"], own["columns"]))[:, None] + 1e-4
    at_shared = (shared > 0) * flat[:, None]
    per_node = at_shared.reshape(*errors.shape, -1).sum(axis=1) * own["read"]
    at_hidden = (by_class @ own["classes"].T) * (hidden > 0) * kept
    return {
        "votes": (votes.T @ at_shared) * own["read"],
        "trust": batch.trust.T @ per_node,
        "bias": per_node.sum(axis=0),
        "read": flat @ shared,
        "direct": flat @ votes,
        "columns": batch.columns.T @ at_hidden + own["columns"] * (pull / lengths),
        "column bias": at_hidden.sum(axis=0),
        "classes": hidden.T @ by_class,
        "offset": by_class.sum(axis=0),
    }


class AdamW:
    """It also keeps a running mean of the parameters, which predicts better than the last do."""

    def __init__(self, own: Parameters, rate: float, decay: float) -> None:
        self.own, self.rate, self.decay, self.steps = own, rate, decay, 0
        self.mean, self._first, self._second = (
            {name: np.zeros_like(value) for name, value in own.items()} for _ in range(3)
        )

    def step(self, slopes: Parameters) -> None:
        self.steps += 1
        unbiased = (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, slope in slopes.items():
            value, first, second = self.own[name], self._first[name], self._second[name]
            # The small term keeps the moments of a dead unit from becoming denormal, and slow.
            slope += 1e-12
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            rate, decay = self.rate, self.decay
            if name in OF_COLUMNS:
                rate, decay = COLUMN_RATE * rate, COLUMN_DECAY * decay
            value *= max(0, 1 - rate * decay)
            value -= rate * unbiased * first / (np.sqrt(second) + 1e-8)
            self.mean[name] += min(1, 6 / (self.steps + 5)) * (value - self.mean[name])
