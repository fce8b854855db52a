"""Breadth-first search from 64 sources at once: a node's word holds one bit per source.

Plain NumPy, because compiling a kernel would take longer than searching most graphs.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

BLOCK = 64
WORD = np.dtype("<u8")
# Pushing along an edge costs about this many times as much as pulling along one.
PUSH_COST = 8
BITS_OF_BYTE = ((np.arange(256)[:, None] >> np.arange(8)) & 1).astype(np.float64)


def source_bits(sources: int) -> np.ndarray:
    return (np.uint64(1) << np.arange(sources, dtype=np.uint64)).astype(WORD)


def count_bits(words: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each of the 64 bits, how many of the words have it set, or the sum of their weights."""
    octets = words.view(np.uint8).reshape(-1, 8).T
    histograms = np.stack([np.bincount(octet, weights, minlength=256) for octet in octets])
    return (histograms @ BITS_OF_BYTE).ravel()


class BreadthFirst:
    """Follows the edges of `links` from row to column, in memory linear in their number."""

    def __init__(self, links: sp.csr_array) -> None:
        self.links = links
        self.degrees = np.diff(links.indptr)
        reverse = links.T.tocsr()
        self.receivers = np.flatnonzero(np.diff(reverse.indptr))
        self.first_sender = reverse.indptr[self.receivers].astype(np.intp)
        self.senders = reverse.indices.astype(np.intp)

    def rings(self, sources: np.ndarray, hops: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For k = 1, 2, …: nodes, and words with bit i set where sources[i] is exactly k away.

        Takes up to BLOCK distinct sources, and ends early when nothing new is in reach.
        """
        nodes, words = sources, source_bits(len(sources))
        seen = np.zeros(len(self.degrees), WORD)
        for _ in range(hops):
            seen[nodes] |= words
            few = PUSH_COST * self.degrees[nodes].sum() < self.links.nnz
            nodes, words = self._push(nodes, words) if few else self._pull(nodes, words)
            words &= ~seen[nodes]
            new = np.flatnonzero(words)
            if not len(new):
                return
            nodes, words = nodes[new], words[new]
            yield nodes, words

    def _push(self, nodes: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One step that reads only the edges out of `nodes`."""
        degrees = self.degrees[nodes]
        offsets = np.repeat(self.links.indptr[nodes] - (degrees.cumsum() - degrees), degrees)
        targets = self.links.indices[offsets + np.arange(len(offsets))]
        received = np.zeros(len(self.degrees), WORD)
        np.bitwise_or.at(received, targets, np.repeat(words, degrees))
        reached = np.flatnonzero(received != 0)
        return reached, received[reached]

    def _pull(self, nodes: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One step that reads every edge, in order."""
        sent = np.zeros(len(self.degrees), WORD)
        sent[nodes] = words
        # Every index is in range, and a mode other than `raise` skips the check.
        arriving = sent.take(self.senders, mode="wrap")
        return self.receivers, np.bitwise_or.reduceat(arriving, self.first_sender)
