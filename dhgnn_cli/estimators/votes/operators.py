"""Whom a node listens to: by direction, by hop, by kind of edge, and by likeness."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.heuristics import unit_features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.estimators.votes.alike import nearest, twins
from dhgnn_cli.estimators.votes.tally import Operator, Ranks
from dhgnn_cli.inputs.relations import Relations

# The powers of the cosine. The higher one hears little but the very nearest.
SHARPNESS = (4, 32)
WORD_SHARPNESS = 2
MOST_NEAREST, FEWEST_NEAREST, NEAREST_IN_ALL = 48, 8, 4_000_000

Paths = tuple[str, sp.csr_array, sp.csr_array]
"""A name, and the hearers and speakers of an `Operator`."""


def directions(graph: Graph) -> dict[str, sp.csr_array]:
    """Row v lists v's neighbours that way, but never v."""
    return graph.links.memo("directions", lambda: _both_ways(graph.adjacency, graph.directed))


def averaging(matrix: sp.csr_array) -> sp.csr_array:
    return sp.csr_array(sp.diags_array(1 / matrix.sum(axis=1).clip(1e-30)) @ matrix)


def operators(
    graph: Graph, relations: Relations, ways: list[str], others: list[Paths]
) -> list[Operator]:
    ranks, paths = Ranks.of(graph), [_one_way(graph, relations, way) for way in ways]
    if len(ways) == 2:
        paths.append(_either_way(graph))
    every = chain(*paths, others)
    return [Operator(n, ranks.sorted(h), ranks.sorted(s), ranks) for n, h, s in every]


def _both_ways(matrix: sp.csr_array, directed: bool) -> dict[str, sp.csr_array]:
    out = sp.csr_array(matrix - sp.diags_array(matrix.diagonal()))
    out.eliminate_zeros()
    return {"out": out, "in": out.T.tocsr() if directed else out}


def _one_way(graph: Graph, relations: Relations, way: str) -> Iterator[Paths]:
    ahead, back = (directions(graph)[w] for w in (way, "in" if way == "out" else "out"))
    itself = sp.eye_array(graph.nodes, dtype=np.float32, format="csr")
    yield way, itself, ahead
    for name, matrix in relations.matrices(graph).items():
        yield f"{way}, {name}", itself, _both_ways(matrix, graph.directed)[way]
    yield f"{way}, two steps", back, averaging(ahead)
    # A shared neighbour says less the more nodes share it.
    rarity = sp.diags_array(back.sum(axis=1).clip(1) ** -0.5)
    unit = sp.csr_array(unit_features(sp.csr_array(ahead @ rarity)))
    holders = unit.T.tocsr()
    yield f"{way}, shared neighbours", holders, holders
    name = f"{way}, like neighbours"
    yield from graph.links.memo(name, lambda: [*_like_rows(name, unit, SHARPNESS)])


def _either_way(graph: Graph) -> Iterator[Paths]:
    out, into = directions(graph).values()
    itself, either = sp.eye_array(graph.nodes, dtype=np.float32, format="csr"), out.maximum(into)
    yield "either way", itself, either
    yield "both ways", itself, out.minimum(into)
    yield "either way, two steps", either, averaging(either)


def like_words(words: sp.csr_array) -> list[Paths]:
    unit = sp.csr_array(unit_features(words, np.ones(words.shape[1], np.float32)))
    return [*_like_rows("like words", unit, (WORD_SHARPNESS,))]


def _like_rows(name: str, unit: sp.csr_array, powers: tuple[int, ...]) -> Iterator[Paths]:
    """Twins are searched for once, and take one place among the nearest."""
    firsts, sets = twins(unit)
    nodes = np.flatnonzero(np.diff(unit.indptr))
    ones = np.ones(len(nodes), np.float32)
    members = sp.csr_array((ones, (sets[nodes], nodes)), shape=(len(firsts), unit.shape[0]))
    yield f"{name}, equal", members, members
    count = int(np.clip(NEAREST_IN_ALL // unit.shape[0], FEWEST_NEAREST, MOST_NEAREST))
    cosines = sp.csr_array(nearest(unit[firsts], count).T.tocsr() @ members)
    cosines.sort_indices()
    for power in powers:
        # Smaller weights would be denormal, and slow.
        sharpened = cosines.data.clip(1e-18 ** (1 / power)) ** power
        hearers = sp.csr_array((sharpened, cosines.indices, cosines.indptr), shape=cosines.shape)
        yield f"{name}, power {power}", hearers, members
