"""The fixed negatives of validation and test: distinct pairs that are not linked."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.pairing import Pairing
from dhgnn_cli.errors import UserError

# After so many failed draws, a source's free targets are listed instead.
DRAWS = 20


def uniform_negatives(
    graph: Graph,
    pairing: Pairing,
    forbidden: sp.csr_array,
    wanted: int,
    random: np.random.RandomState,
) -> np.ndarray:
    sources, targets = sets = pairing.sources, pairing.targets
    unordered = pairing.mutual and not pairing.two_sets
    taken = int(np.diff(forbidden.indptr)[sources].sum() - forbidden.diagonal()[sources].sum())
    free = len(sources) * (len(targets) - (not pairing.two_sets)) - taken
    if (free := free // (2 if unordered else 1)) < wanted:
        raise UserError(
            f"{graph.name} is too dense for the link task: it needs {wanted:,} unconnected pairs"
            f" and has {free:,}."
        )
    known, found = EdgeSet(forbidden), np.empty((2, 0), np.int64)
    while found.shape[1] < wanted:
        pairs = np.stack([nodes[random.randint(len(nodes), size=2 * wanted)] for nodes in sets])
        pairs = np.sort(pairs, axis=0) if unordered else pairs
        found = np.hstack([found, pairs[:, (pairs[0] != pairs[1]) & ~known.holds(pairs)]])
        found = found[:, np.sort(np.unique(known.keys_of(found), return_index=True)[1])]
    found = found[:, :wanted]
    if unordered and graph.directed:
        found = np.where(random.random(wanted) < 0.5, found[::-1], found)
    return found


def same_source_negatives(
    sources: np.ndarray, pairing: Pairing, forbidden: sp.csr_array, random: np.random.Generator
) -> np.ndarray:
    """A target for each source, or -1 where it has no free one left."""
    known, targets = EdgeSet(forbidden), np.full(len(sources), -1)

    def accept(places: np.ndarray, drawn: np.ndarray) -> None:
        targets[places] = drawn
        # Earlier choices come first, so that they keep their pairs.
        places = np.concatenate([np.setdiff1d(np.flatnonzero(targets >= 0), places), places])
        pairs = np.stack([sources[places], targets[places]])
        keys = known.keys_of(np.sort(pairs, axis=0) if pairing.mutual else pairs)
        good = np.zeros(len(places), bool)
        good[np.unique(keys, return_index=True)[1]] = True
        targets[places[~good | known.holds(pairs) | (pairs[0] == pairs[1])]] = -1

    for _ in range(DRAWS):
        if len(waiting := np.flatnonzero(targets < 0)):
            accept(waiting, random.choice(pairing.targets, len(waiting)))
    for source in np.unique(sources[targets < 0]):
        own = sources == source
        taken = [[source], forbidden[[source]].indices, targets[own]]
        taken += [sources[targets == source]] if pairing.mutual else []
        free = random.permutation(np.setdiff1d(pairing.targets, np.concatenate(taken)))
        waiting = np.flatnonzero(own & (targets < 0))[: len(free)]
        targets[waiting] = free[: len(waiting)]
    return targets
