"""The votes of a graph's known labels, for each node and each class that is in the running."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.estimators.votes import linear
from dhgnn_cli.estimators.votes.description import Description
from dhgnn_cli.estimators.votes.operators import averaging, directions, operators
from dhgnn_cli.estimators.votes.tally import Operator, Ranks
from dhgnn_cli.tasks.target import Target


@dataclass(frozen=True)
class Evidence:
    candidates: np.ndarray
    """(nodes, places): the outputs that are in the running, as the target numbers them."""
    shares: np.ndarray
    """(operators, nodes, places): the mean of the labels heard, or NaN if none is."""
    weights: np.ndarray
    """(operators, nodes): how much was heard."""
    guesses: np.ndarray
    """(guesses, nodes, places): the linear vote of the node itself, and of its neighbours."""

    @classmethod
    def count(
        cls, graph: Graph, target: Target, description: Description, prior: np.ndarray, places: int
    ) -> Self:
        """`prior` settles which of many classes fill the `places` that the votes leave open."""
        ballots = _ballots(graph, target)
        heard = operators(graph, description.relations, description.ways)
        guesses = _guesses(graph, description, ballots[:, :-1])
        candidates = np.broadcast_to(np.arange(target.width), (graph.nodes, target.width))
        if target.kind == "class" and target.width == 2:
            candidates = candidates[:, 1:]
        elif target.width > places:
            support = np.tile(prior, (graph.nodes, 1))
            for guess in guesses:
                support += 2 * guess
            for share, weight in _tallies(heard, ballots):
                support += share * (weight / (weight + 0.1))[:, None]
            candidates = np.argpartition(-support, places, axis=1)[:, :places].astype(np.int32)
        shares = np.empty((len(heard), *candidates.shape), np.float32)
        weights = np.empty(shares.shape[:2], np.float32)
        for place, (share, weights[place]) in enumerate(_tallies(heard, ballots)):
            shares[place] = np.take_along_axis(share, candidates, 1)
        shares[weights == 0] = np.nan
        kept = np.array([np.take_along_axis(guess, candidates, 1) for guess in guesses], np.float32)
        return cls(candidates, shares, weights, kept.reshape(len(guesses), *candidates.shape))

    def of(self, nodes: np.ndarray) -> "Evidence":
        rest = (array[:, nodes] for array in (self.shares, self.weights, self.guesses))
        return Evidence(self.candidates[nodes], *rest)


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
    for operator in heard:
        sums = operator.sums(ballots)
        weight = sums[:, -1].copy()
        sums /= np.where(weight > 0, weight, 1)[:, None]
        yield sums[:, :-1], weight


def _guesses(graph: Graph, description: Description, labels: sp.csr_array) -> np.ndarray:
    if (wide := description.wide(graph)) is None:
        return np.empty((0, 0, 0), np.float32)
    steps = [averaging(directions(graph)[way]) for way in description.ways]
    found = np.empty((1 + len(steps), *labels.shape), np.float32)
    for nodes, heard in linear.folds(Ranks.of(graph), graph.labelled):
        known = labels[heard].toarray()
        weights, mean = linear.ridge(wide[heard], known)
        # The neighbours' guesses come from this fold's regression too: their own folds' have
        # heard this fold's labels.
        guess = wide @ weights
        guess[heard] = known - mean
        for place, near in enumerate([guess[nodes], *(step[nodes] @ guess for step in steps)]):
            found[place, nodes] = near
    return found
