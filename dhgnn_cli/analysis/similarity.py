"""Homophily without labels: the cosine between the features of nodes that edges join."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.estimates import HopRow, divide, mean_row
from dhgnn_cli.data.edges import walk
from dhgnn_cli.data.features import Features

WALKS = 20_000
VALUES_AT_ONCE = 1 << 20


class Similarity:
    """A node whose features are all zero has no cosine, and is left out of every mean."""

    def __init__(self, features: Features) -> None:
        self.features = features
        nodes = np.arange(features.shape[0])
        self.lengths = np.sqrt(self._products(nodes, nodes))

    def cosines(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return divide(self._products(first, second), self.lengths[first] * self.lengths[second])

    def of_random_pairs(self) -> float | None:
        """The exact mean over all pairs of distinct nodes: what edges are to be compared with."""
        count = np.count_nonzero(self.lengths)
        if count < 2:
            return None
        inverse = np.nan_to_num(divide(np.ones_like(self.lengths), self.lengths))
        total = (inverse @ self.features).astype(np.float64)
        return float((total @ total - count) / count / (count - 1))

    def of_neighbours(self, links: sp.csr_array) -> np.ndarray:
        """Each node's mean cosine with its neighbours, or NaN."""
        nodes = len(self.lengths)
        sources = np.repeat(np.arange(nodes, dtype=np.int32), np.diff(links.indptr))
        cosines = self.cosines(sources, links.indices)
        known = ~np.isnan(cosines)
        sources, cosines = sources[known], cosines[known]
        return divide(np.bincount(sources, cosines, nodes), np.bincount(sources, minlength=nodes))

    def of_walks(self, links: sp.csr_array, hops: int, seed: int) -> list[HopRow]:
        """For hops 2 and on, between the ends of sampled walks that meet no dead end."""
        random = np.random.default_rng(seed)
        starts = random.choice(np.flatnonzero(np.diff(links.indptr)), WALKS if links.nnz else 0)
        return [
            mean_row(hop, self.cosines(starts[walkers], ends), share=0, bounds=(-1, 1))
            for hop, (walkers, ends) in enumerate(walk(links, starts, hops, random), 1)
            if hop > 1
        ]

    def _products(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        x = self.features
        pairs = max(1, VALUES_AT_ONCE * x.shape[0] // max(x.size, x.shape[0]))
        products = np.empty(len(first))
        for start in range(0, len(first), pairs):
            part = slice(start, start + pairs)
            left, right = x[first[part]], x[second[part]]
            products[part] = (left * right).sum(axis=1)
        return products
