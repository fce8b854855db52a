"""How a node's label is compared with those of the nodes at some distance, for each kind."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.estimates import NodeRatios
from dhgnn_cli.analysis.search import BLOCK, WORD, count_bits, source_bits
from dhgnn_cli.data.graph import UNLABELLED, Graph

NODES_AT_ONCE = 4096
RANDOM_NODES = 4096
# Ranks lie between 0 and 1, so less variance than this is rounding.
LEAST_VARIANCE = 1e-12


class Likeness(ABC):
    known: np.ndarray
    """bool per node: whether it takes part."""
    node_cost = 10
    """In a search, a node takes about as long as this many edges."""
    quantities = 1

    @abstractmethod
    def sums(self, sources: np.ndarray, ring: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(quantities, sources): sums over the known nodes of `ring` that have a source's bit."""

    def ratios(self, nodes: np.ndarray, means: np.ndarray, share: float) -> NodeRatios:
        """From each quantity's mean, by hop and node."""
        return NodeRatios(nodes, means[0].astype(np.float32), share)

    @abstractmethod
    def of_random_pairs(self, seed: int, *, exact: bool) -> float | None:
        """What the measure would be if edges had nothing to do with labels."""

    @abstractmethod
    def label_columns(self, names: tuple[str, ...]) -> dict[str, np.ndarray]:
        """Each node's own label, for the table of nodes."""


class SameClass(Likeness):
    """The share of the nodes that are in the source's class."""

    def __init__(self, labels: np.ndarray) -> None:
        self.labels, self.known = labels, labels != UNLABELLED
        self._classes = int(labels.max(initial=0)) + 1

    def sums(self, sources: np.ndarray, ring: np.ndarray, words: np.ndarray) -> np.ndarray:
        bits_of_class = np.zeros(self._classes, WORD)
        np.bitwise_or.at(bits_of_class, self.labels[sources], source_bits(len(sources)))
        return count_bits(words & bits_of_class[self.labels[ring]])[None, : len(sources)]

    def of_random_pairs(self, seed: int, *, exact: bool) -> float | None:
        sizes = np.bincount(self.labels[self.known]).astype(float)
        count = sizes.sum()
        return float(sizes @ (sizes - 1) / count / (count - 1)) if count > 1 else None

    def label_columns(self, names: tuple[str, ...]) -> dict[str, np.ndarray]:
        # UNLABELLED indexes the last name.
        return {"class": np.array([*names, ""], dtype=object)[self.labels]}


class RankCorrelation(Likeness):
    """Between the two ends of the pairs at a distance, with every source weighing alike.

    Ranks keep a few huge values from deciding it. A correlation with the mean of the far ends
    would instead swell with the number of nodes in that mean.
    """

    node_cost = 30
    quantities = 2

    def __init__(self, labels: np.ndarray) -> None:
        self.labels, self.known = labels, ~np.isnan(labels)
        _, places, ties = np.unique(labels[self.known], return_inverse=True, return_counts=True)
        self.ranks = np.full(len(labels), np.nan)
        self.ranks[self.known] = (ties.cumsum() - ties / 2)[places] / max(len(places), 1)

    def sums(self, sources: np.ndarray, ring: np.ndarray, words: np.ndarray) -> np.ndarray:
        ranks = self.ranks[ring]
        return np.stack([count_bits(words, ranks**power)[: len(sources)] for power in (1, 2)])

    def ratios(self, nodes: np.ndarray, means: np.ndarray, share: float) -> NodeRatios:
        terms = np.full(means[0].shape, np.nan)
        for hop, (first, second) in enumerate(zip(*means, strict=True)):
            if (has := ~np.isnan(first)).any():
                terms[hop, has] = _correlation_terms(
                    self.ranks[nodes[has]], first[has], second[has]
                )
        return NodeRatios(nodes, means[0].astype(np.float32), share, terms)

    def of_random_pairs(self, seed: int, *, exact: bool) -> float | None:
        return 0.0

    def label_columns(self, names: tuple[str, ...]) -> dict[str, np.ndarray]:
        return {"label": self.labels, "rank": self.ranks.astype(np.float32)}


def _correlation_terms(own: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The correlation plus each source's influence on it, from its far ends' first two moments.

    So their mean is the correlation, and their spread gives its interval (the delta method).
    """
    near, centre = own - own.mean(), first.mean()
    near_squares, far_squares = near**2, second - 2 * centre * first + centre**2
    near_variance, far_variance = near_squares.mean(), far_squares.mean()
    if min(near_variance, far_variance) < LEAST_VARIANCE:
        return np.full(len(own), np.nan)
    products = near * (first - centre) / np.sqrt(near_variance * far_variance)
    spread = (near_squares / near_variance + far_squares / far_variance) / 2
    return np.asarray(products + products.mean() * (1 - spread))


class Overlap(Likeness):
    """Jaccard's: the labels that two nodes share, over those that either has.

    A node with no label at all has no overlap, and is left out.
    """

    node_cost = 150

    def __init__(self, labels: np.ndarray) -> None:
        self.sets = sp.csr_array(labels > 0, dtype=np.float32)
        self.sizes = np.diff(self.sets.indptr).astype(np.float32)
        self.known = self.sizes > 0

    def sums(self, sources: np.ndarray, ring: np.ndarray, words: np.ndarray) -> np.ndarray:
        total = np.zeros((1, len(sources)))
        for part, overlaps in self._overlaps(sources, ring):
            octets = words[part].view(np.uint8).reshape(-1, 8)
            overlaps *= np.unpackbits(octets, axis=1, count=len(sources), bitorder="little")
            total += overlaps.sum(axis=0, dtype=np.float64)
        return total

    def of_random_pairs(self, seed: int, *, exact: bool) -> float | None:
        nodes = np.flatnonzero(self.known)
        if not exact:
            nodes = np.random.default_rng(seed).permutation(nodes)[:RANDOM_NODES]
        if (count := len(nodes)) < 2:
            return None
        blocks = (nodes[start : start + BLOCK] for start in range(0, count, BLOCK))
        each = (overlaps for block in blocks for _, overlaps in self._overlaps(block, nodes))
        total = sum(float(overlaps.sum(dtype=np.float64)) for overlaps in each)
        return (total - count) / count / (count - 1)

    def label_columns(self, names: tuple[str, ...]) -> dict[str, np.ndarray]:
        own = np.split(np.array(names, object)[self.sets.indices], self.sets.indptr[1:-1])
        return {"labels": np.array([";".join(labels) for labels in own], object)}

    def _overlaps(
        self, sources: np.ndarray, others: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """A part of `others` at a time, with its (part, sources) overlaps."""
        own = np.ascontiguousarray(self.sets[sources].toarray().T)
        for start in range(0, len(others), NODES_AT_ONCE):
            part = slice(start, start + NODES_AT_ONCE)
            shared = self.sets[others[part]] @ own
            yield part, shared / (self.sizes[others[part], None] + self.sizes[sources] - shared)


def likeness_of(graph: Graph) -> Likeness:
    kinds = {"class": SameClass, "number": RankCorrelation, "multi": Overlap}
    return kinds[graph.label_kind](graph.labels)  # type: ignore[abstract]
