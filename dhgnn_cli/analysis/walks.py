"""Homophily by random walk, as in Appendix A of the DHGNN paper."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.analysis.estimates import NodeRatios, divide
from dhgnn_cli.analysis.hops import WORK_BUDGET, measurable
from dhgnn_cli.data.edges import walk
from dhgnn_cli.data.graph import UNLABELLED

CLASSES_AT_ONCE = 8
SAMPLED_NODES = 4096
WALKS_PER_NODE = 256


def walk_ratios(
    links: sp.csr_array, labels: np.ndarray, hops: int, *, exact: bool = False, seed: int = 0
) -> NodeRatios:
    """The chance that a k-step walk ends in its first node's class.

    That is, given that it meets no dead end and stops at a labelled node. The exact answer costs
    a pass over the edges per class and hop; where that passes the budget, walks are simulated.
    """
    classes = int(labels.max(initial=UNLABELLED)) + 1
    if exact or classes * hops * (links.nnz + len(labels)) <= WORK_BUDGET:
        return _propagated(links, labels, hops, classes)
    return _simulated(links, labels, hops, np.random.default_rng(seed))


def _propagated(links: sp.csr_array, labels: np.ndarray, hops: int, classes: int) -> NodeRatios:
    nodes = measurable(links, labels != UNLABELLED)
    own = labels[nodes]
    degrees = np.diff(links.indptr)
    chances = np.repeat(1 / np.maximum(degrees, 1), degrees)
    step = sp.csr_array((chances, links.indices, links.indptr), shape=links.shape)
    alike, total = np.zeros((2, hops, len(nodes)), np.float32)
    for first in range(0, classes, CLASSES_AT_ONCE):
        block = np.arange(first, min(first + CLASSES_AT_ONCE, classes))
        inside = np.flatnonzero((own >= first) & (own <= block[-1]))
        ends_in = (labels[:, None] == block).astype(np.float64)
        for hop in range(hops):
            ends_in = step @ ends_in
            total[hop] += ends_in.sum(axis=1)[nodes]
            alike[hop, inside] = ends_in[nodes[inside], own[inside] - first]
    return NodeRatios(nodes, divide(alike, total))


def _simulated(
    links: sp.csr_array, labels: np.ndarray, hops: int, random: np.random.Generator
) -> NodeRatios:
    nodes = np.sort(random.permutation(measurable(links, labels != UNLABELLED))[:SAMPLED_NODES])
    alike, total = np.zeros((2, hops, len(nodes)))
    starts = np.repeat(nodes, WALKS_PER_NODE)
    for hop, (walkers, ends) in enumerate(walk(links, starts, hops, random)):
        owners, classes = walkers // WALKS_PER_NODE, labels[ends]
        total[hop] = np.bincount(owners, classes != UNLABELLED, len(nodes))
        alike[hop] = np.bincount(owners, classes == labels[nodes][owners], len(nodes))
    return NodeRatios(nodes, divide(alike, total), share=0)
