"""Which groups of inputs to keep, by a linear model's error on validation.

The model is a ridge regression on each group and its neighbours' means. One Gram matrix serves
every subset, so the choice costs about as much as a few epochs of a network.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.features import Features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.operators import oriented, scaled
from dhgnn_cli.inputs.columns import as_dense
from dhgnn_cli.inputs.groups import NEIGHBOURS, OWN
from dhgnn_cli.inputs.spectral import leading_vectors
from dhgnn_cli.tasks.base import Problem

Blocks = dict[str, Features]

MAX_ROWS = 10_000
# A wider group, or a wider target, is judged by this many of its leading singular vectors.
MAX_WIDTH = 64
PENALTIES = (1.0, 1e1, 1e2, 1e3, 1e4, 1e5)
SPARSE_PENALTY, SPARSE_STEPS = 0.3, 12
# In standard errors of the paired difference: what a derived group must gain, and what a node's
# own columns may cost.
GAIN, HARM = 1, 3
# A group is no burden, and a wide one no help, unless it changes the error by this share.
SHARE = 0.03


def useful_groups(
    problem: Problem, blocks: Blocks, val_blocks: Blocks, neighbours: bool
) -> list[str]:
    """The groups are tried without, one by one from the last. At least one stays.

    A line cannot see all that a network can. So a node's own columns stay unless they clearly do
    harm, and only what is derived from the edges has to earn its place.
    """
    narrow = [name for name in blocks if name not in NEIGHBOURS]
    if not narrow:
        return list(blocks)
    kept = narrow
    probe = Probe(problem, {name: (blocks[name], val_blocks[name]) for name in narrow}, neighbours)
    misses = probe.misses(kept)
    for name in reversed(narrow):
        if others := [other for other in kept if other != name]:
            without = probe.misses(others)
            if name in OWN:
                dropped = _beats(without, misses, HARM, SHARE)
            else:
                # Useless spectral columns are so many that they plainly hurt: any gain is enough.
                dropped = not _beats(misses, without, 0 if name == "spectral" else GAIN, 0)
            if dropped:
                kept, misses = others, without
    # The neighbours' names are too many for the Gram matrix, and their worth lies in the rare ones.
    left = probe.training_misses(kept)
    for name in [name for name in blocks if name in NEIGHBOURS]:
        x, val_x = blocks[name][probe.nodes], val_blocks[name][probe.val_nodes]
        steps = ((misses - val_x @ weights, weights) for weights in _ridge_steps(x, left))
        better, weights = min(steps, key=lambda step: _size(step[0]))
        if _beats(better, misses, GAIN, SHARE):
            kept, misses, left = [*kept, name], better, left - x @ weights
    return kept


class Probe:
    def __init__(
        self, problem: Problem, blocks: dict[str, tuple[Features, Features]], neighbours: bool
    ) -> None:
        """`blocks` holds each group in the training graph and in validation's."""
        train, val = _some(len(problem.train)), _some(len(problem.val.items))
        self.nodes, self.val_nodes = problem.train[train], problem.val.items[val]
        reads = _readers(problem.graph, self.nodes, neighbours)
        val_reads = _readers(problem.val.graph, self.val_nodes, neighbours)
        rows, val_rows = [], []
        for block, later in blocks.values():
            block, later = _narrowed(block, later, self.nodes)
            rows.append(np.hstack([read @ block for read in reads]))
            val_rows.append(np.hstack([read @ later for read in val_reads]))
        self._owners = np.repeat(list(blocks), [part.shape[1] for part in rows])
        truths = problem.graph.labels[self.nodes], problem.val_truth[val]
        y, val_y = map(problem.target.encode, truths)
        self._y, self._val_y = _centred(*_narrowed(y, val_y, slice(None)))
        self._x, self._val_x = _centred(np.hstack(rows), np.hstack(val_rows))
        exact = self._x.astype(float)
        self._gram, self._moments = exact.T @ exact, exact.T @ self._y

    def misses(self, names: list[str]) -> np.ndarray:
        """Truth less prediction, on validation."""
        return np.asarray(self._val_y - self._val_x @ self._weights(names))

    def training_misses(self, names: list[str]) -> np.ndarray:
        return np.asarray(self._y - self._x @ self._weights(names))

    def _weights(self, names: list[str]) -> np.ndarray:
        """Under the penalty that suits these groups best, and 0 for the other groups."""
        own = np.flatnonzero(np.isin(self._owners, names))
        gram = self._gram[np.ix_(own, own)]
        each = np.zeros((len(PENALTIES), *self._moments.shape), np.float32)
        for weights, penalty in zip(each, PENALTIES, strict=True):
            weights[own] = np.linalg.solve(gram + penalty * np.eye(len(own)), self._moments[own])
        return min(each, key=lambda weights: _size(self._val_y - self._val_x @ weights))


def _beats(misses: np.ndarray, others: np.ndarray, sureness: float, share: float) -> bool:
    errors, other_errors = np.vecdot(misses, misses), np.vecdot(others, others)
    gains = other_errors - errors
    doubt = gains.std() / np.sqrt(len(gains))
    return bool(gains.mean() > max(sureness * doubt, share * other_errors.mean()))


def _ridge_steps(x: sp.csr_array, y: np.ndarray) -> Iterator[np.ndarray]:
    """The weights after each step of conjugate gradients. Stopping early acts as more penalty."""
    residual = direction = x.T @ y
    weights = np.zeros_like(residual)
    yield weights
    for _ in range(SPARSE_STEPS):
        if (size := _size(residual)) < 1e-12:
            return
        bent = x.T @ (x @ direction) + SPARSE_PENALTY * direction
        step = size / float(np.vdot(direction, bent))
        weights, residual = weights + step * direction, residual - step * bent
        direction = residual + _size(residual) / size * direction
        yield weights


def _size(values: np.ndarray) -> float:
    return float(np.vdot(values, values))


def _some(count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:MAX_ROWS])


def _centred(train: np.ndarray, val: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = train.mean(axis=0)
    return train - centre, val - centre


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
    dense = list(map(as_dense, both))
    spread = dense[0][nodes].var(axis=0).sum() / max(1, dense[0].shape[1])
    return [part / (np.sqrt(spread) or 1) for part in dense]
