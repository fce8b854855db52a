"""Which groups of inputs to keep, by a linear model's score on validation.

The model is a ridge regression on each group and its neighbours' means. One Gram matrix serves
every subset, so the choice costs less than a few epochs of a network.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.linalg import cho_factor, cho_solve

from dhgnn_cli.data.features import Features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented, scaled
from dhgnn_cli.inputs.groups import OWN
from dhgnn_cli.inputs.spectral import leading_vectors
from dhgnn_cli.tasks.base import Problem

Blocks = dict[str, Features]

MAX_ROWS = 10_000
# A wider group is judged by this many of its leading singular vectors.
MAX_WIDTH = 64
PENALTIES = (1.0, 1e1, 1e2, 1e3, 1e4, 1e5)
# In standard errors of the paired difference: what a derived group must gain, and what a supplied
# one may cost. That one may also cost this share of the error.
GAIN, HARM, HARM_SHARE = 1.5, 3, 0.03


@dataclass(frozen=True)
class Probe:
    gram: np.ndarray
    moments: np.ndarray
    val: np.ndarray
    wanted: np.ndarray
    owners: np.ndarray
    """The group of each column."""

    def errors(self, names: list[str]) -> np.ndarray:
        """Each validation node's squared error, under the penalty that suits these groups best."""
        own = np.flatnonzero(np.isin(self.owners, names))
        gram, val, each = self.gram[np.ix_(own, own)], self.val[:, own], []
        for penalty in PENALTIES:
            factor = cho_factor(gram + penalty * np.eye(len(own)))
            weights = cho_solve(factor, self.moments[own]).astype(np.float32)
            each.append(((val @ weights - self.wanted) ** 2).sum(axis=1))
        return min(each, key=np.mean)


def useful_groups(
    problem: Problem, blocks: Blocks, val_blocks: Blocks, neighbours: bool
) -> list[str]:
    """The groups are tried without, one by one from the last. At least one stays.

    A line cannot see all that a network can. So what the user supplied stays unless it clearly does
    harm, and only what is derived from the bare edges has to earn its place.
    """
    kept, table = list(blocks), problem.graph.edge_table
    supplied = (*OWN, "edges") if table and table.columns else OWN
    probe = _probe(problem, blocks, val_blocks, neighbours)
    errors = probe.errors(kept)
    for name in reversed(blocks):
        if not (others := [other for other in kept if other != name]):
            break
        without = probe.errors(others)
        gain, doubt = np.mean(without - errors), np.std(without - errors) / np.sqrt(len(errors))
        least = -max(HARM * doubt, HARM_SHARE * errors.mean()) if name in supplied else GAIN * doubt
        if gain < least:
            kept, errors = others, without
    return kept


def _probe(problem: Problem, blocks: Blocks, val_blocks: Blocks, neighbours: bool) -> Probe:
    train, val = _some(len(problem.train)), _some(len(problem.val.items))
    nodes, val_nodes = problem.train[train], problem.val.items[val]
    reads = _readers(problem.graph, nodes, neighbours)
    val_reads = _readers(problem.val.graph, val_nodes, neighbours)
    rows, val_rows = [], []
    for name, block in blocks.items():
        own, later = _narrowed(block, val_blocks[name], nodes)
        rows.append(np.hstack([read @ own for read in reads]))
        val_rows.append(np.hstack([read @ later for read in val_reads]))
    owners = np.repeat(list(blocks), [part.shape[1] for part in rows])
    truths = problem.graph.labels[nodes], problem.val_truth[val]
    y, val_y = _narrowed(*map(problem.target.encode, truths), slice(None))
    x = np.hstack(rows, dtype=float)
    centre, prior = x.mean(axis=0), y.mean(axis=0)
    x -= centre
    val_x = np.hstack(val_rows) - centre.astype(np.float32)
    return Probe(x.T @ x, x.T @ (y - prior), val_x, val_y - prior, owners)


def _some(count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:MAX_ROWS])


def _readers(graph: Graph, nodes: np.ndarray, neighbours: bool) -> list[sp.csr_array]:
    """Matrices that give these nodes' own rows, and their neighbours' means in each direction."""
    own = sp.eye_array(graph.nodes, dtype=np.float32, format="csr")
    sides = [graph.adjacency, oriented(graph.adjacency, "in")][: neighbours * (1 + graph.directed)]
    return [scaled(matrix[nodes], 1, 0) for matrix in (own, *sides)]


def _narrowed(block: Features, later: Features, nodes: np.ndarray | slice) -> list[np.ndarray]:
    """Dense, and with a mean variance of 1, so that one penalty suits all groups."""
    both = [block, later]
    if block.shape[1] > MAX_WIDTH:
        vectors = leading_vectors(block[nodes], MAX_WIDTH, iterations=2)
        both = [part @ vectors for part in both]
    dense = [part.toarray() if sp.issparse(part) else part for part in both]
    spread = dense[0][nodes].var(axis=0).sum() / max(1, dense[0].shape[1])
    return [part / (np.sqrt(spread) or 1) for part in dense]
