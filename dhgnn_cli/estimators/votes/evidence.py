"""The votes of a graph's known labels, for each node and each class that is in the running."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.estimators.votes import linear
from dhgnn_cli.estimators.votes.description import Description
from dhgnn_cli.estimators.votes.operators import averaging, directions
from dhgnn_cli.estimators.votes.tally import Operator, Ranks
from dhgnn_cli.tasks.target import Target

MOST_MIXED = 64


@dataclass(frozen=True)
class Evidence:
    """No node's part of it depends on its own label, its group's, or a later node's."""

    candidates: np.ndarray
    """(nodes, places): the outputs that are in the running, as the target numbers them."""
    mix: np.ndarray
    """(nodes, columns): every class's share of the neighbours, in each direction, as under
    heterophily it is the other classes that tell. It is empty past MOST_MIXED classes."""
    shares: np.ndarray
    """(operators, nodes, places): the mean of the labels heard, or NaN if none is."""
    weights: np.ndarray
    """(operators, nodes): how much was heard."""
    guesses: np.ndarray
    """(guesses, nodes, places): the linear vote for the node itself, and for its neighbours."""
    regression: linear.Regression | None

    @classmethod
    def count(
        cls,
        graph: Graph,
        target: Target,
        description: Description,
        places: int,
        stored: linear.Regression | None = None,
    ) -> Self:
        ballots, heard = _ballots(graph, target), description.operators(graph)
        guesses, regression = np.empty((0, graph.nodes, target.width), np.float32), None
        if (wide := description.wide(graph)) is not None:
            steps = [averaging(directions(graph)[way]) for way in description.ways]
            labels = ballots[:, :-1], graph.labelled, Ranks.of(graph)
            guesses, regression = linear.guesses(wide, *labels, steps, stored)
        candidates = np.broadcast_to(np.arange(target.width), (graph.nodes, target.width))
        if target.kind == "class" and target.width == 2:
            candidates = candidates[:, 1:]
        elif target.width > places:
            support = 2 * guesses.sum(axis=0)
            for share, weight in _tallies([Operator.everyone(graph), *heard], ballots):
                share *= (weight / (weight + 0.1))[:, None]
                support += share
            candidates = np.argpartition(-support, places, axis=1)[:, :places].astype(np.int32)
        shares = np.empty((len(heard), *candidates.shape), np.float32)
        weights, mix = np.empty(shares.shape[:2], np.float32), [np.zeros((graph.nodes, 0))]
        for place, (share, weights[place]) in enumerate(_tallies(heard, ballots)):
            shares[place] = np.take_along_axis(share, candidates, 1)
            if heard[place].name in description.ways and 2 < target.width <= MOST_MIXED:
                mix.append(share)
        shares[weights == 0] = np.nan
        guesses = np.take_along_axis(guesses, candidates[None], 2)
        mixed = np.hstack(mix, dtype=np.float32)
        return cls(candidates, mixed, shares, weights, guesses, regression)

    @property
    def trust(self) -> np.ndarray:
        """(nodes, operators): the log of `weights`."""
        return np.log(self.weights.T + np.float32(1e-6))

    def of(self, nodes: np.ndarray) -> Self:
        each = [array[:, nodes] for array in (self.shares, self.weights, self.guesses)]
        return type(self)(self.candidates[nodes], self.mix[nodes], each[0], each[1], each[2], None)


def _ballots(graph: Graph, target: Target) -> sp.csr_array:
    """A labelled node's label as the target encodes it, and then a 1."""
    nodes = np.flatnonzero(graph.labelled)
    labels, ones = graph.labels[nodes], np.ones(len(nodes), np.float32)
    if target.kind == "class":
        rows, columns, values = nodes, labels, ones
    else:
        encoded = target.encode(labels)
        places, columns = encoded.nonzero()
        rows, values = nodes[places], encoded[places, columns]
    ends = np.append(rows, nodes), np.append(columns, np.full(len(nodes), target.width))
    return sp.csr_array((np.append(values, ones), ends), shape=(graph.nodes, target.width + 1))


def _tallies(heard: list[Operator], ballots: sp.csr_array) -> Iterator[tuple[np.ndarray, ...]]:
    """Per operator, the mean label that each node hears (or 0), and its weight."""
    for operator in heard:
        sums = operator.sums(ballots)
        weight = sums[:, -1].copy()
        sums /= np.where(weight > 0, weight, 1)[:, None]
        yield sums[:, :-1], weight
