"""Directed block models.

Classes are equal in size and stand in a ring. An edge that leaves its class goes to the next one
or the one after, never back, so its direction says something that the undirected graph does not.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.catalog import DEMO
from dhgnn_cli.data.features import Features
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.validation import MAX_BYTES, MAX_CLASSES, MAX_FEATURES
from dhgnn_cli.errors import UserError, raise_together

SIGNAL = 1.35
"""The length of a class's mean feature vector, in standard deviations of the noise."""
WORDS = 20
"""Draws per node for sparse features."""
OWN_WORDS = 0.15
"""The share of those drawn from the columns of the node's class."""
DENSE_BLOCK = 0.1
"""Above this share of a block's pairs, ranking them all beats redrawing repeats."""
MAX_NODES = 100_000_000
MAX_EDGES = 500_000_000


@dataclass(frozen=True)
class BlockModel:
    nodes: int
    degree: float
    """Edges per node: the mean out-degree, and so the mean in-degree."""
    features: int
    classes: int = 5
    homophily: float = 0.2
    """The share of edges that stay within their class."""
    skew: float = 0.0
    """The node of rank r attracts edges in proportion to r^-skew, ranked apart for in and out."""
    sparse: bool = False
    seed: int = 0


DEMO_MODEL = BlockModel(nodes=800, degree=6, features=32, homophily=0.05, skew=0.6)


def demo() -> Graph:
    return generate(DEMO, DEMO_MODEL)


def generate(name: str, model: BlockModel) -> Graph:
    """Exactly round(nodes · degree) distinct edges, none of them a self-loop."""
    _check(model)
    edge_rng, feature_rng = np.random.default_rng(model.seed).spawn(2)
    try:
        # Shuffled, so that a node's position says nothing of its class.
        order = edge_rng.permutation(model.nodes).astype(np.int32)
        members = np.array_split(order, model.classes)
        labels = np.empty(model.nodes, np.int64)
        for label, nodes in enumerate(members):
            labels[nodes] = label
        adjacency = _adjacency(model, members, edge_rng)
        features = (_words if model.sparse else _gaussians)(model, labels, feature_rng)
    except MemoryError as error:
        raise UserError("The graph does not fit in memory.", "Ask for a smaller one.") from error
    return Graph(name, features, adjacency, labels, tuple(map(str, range(model.classes))))


def _check(model: BlockModel) -> None:
    ranges = {
        "nodes": (2, MAX_NODES),
        "degree": (0, MAX_EDGES // max(model.nodes, 1)),
        "features": (1, MAX_FEATURES),
        "classes": (2, max(2, min(model.nodes, MAX_CLASSES))),
        "homophily": (0, 1),
        "skew": (0, 1),
    }
    errors = [
        UserError(f"--{key} must be between {low:,} and {high:,}, not {getattr(model, key)}.")
        for key, (low, high) in ranges.items()
        if not low <= getattr(model, key) <= high
    ]
    if not model.sparse and 4 * model.nodes * model.features > MAX_BYTES:
        errors.append(
            UserError(
                f"The dense features would pass the limit of {MAX_BYTES >> 30} GiB.",
                "Lower --nodes or --features, or pass --sparse.",
            )
        )
    raise_together(errors)


def _blocks(model: BlockModel, sizes: list[int]) -> list[tuple[int, int, int]]:
    """(source class, target class, edges) for each pair of classes that has edges."""
    # With fewer than five classes, two steps forward is as near or nearer going back.
    leaving = [2 / 3, 1 / 3] if model.classes >= 5 else [1.0]
    shares = np.array([model.homophily, *(share * (1 - model.homophily) for share in leaving)])
    # Rounding the running total keeps the sum exact.
    totals = np.rint(np.cumsum(np.outer(shares, sizes)) * model.degree).astype(np.int64)
    counts = np.diff(totals, prepend=0).reshape(len(shares), model.classes)
    blocks = []
    for (step, source), count in np.ndenumerate(counts):
        target = (source + step) % model.classes
        pairs = sizes[source] * (sizes[target] - (step == 0))
        if count > pairs:
            raise UserError(
                f"The graph is too dense: class {source} would need {count:,} edges to class "
                f"{target}, which allows {pairs:,}.",
                "Lower --degree or --classes, raise --nodes, or change --homophily.",
            )
        blocks.append((source, target, int(count)))
    return blocks


def _adjacency(
    model: BlockModel, members: list[np.ndarray], rng: np.random.Generator
) -> sp.csr_array:
    blocks = _blocks(model, [len(nodes) for nodes in members])
    outward, inward = (
        [(rng.permutation(len(nodes)) + 1.0) ** -model.skew for nodes in members] for _ in range(2)
    )
    sources, targets = [], []
    for source, target, count in blocks:
        pairs = _distinct_pairs(outward[source], inward[target], count, source == target, rng)
        rows, columns = np.divmod(pairs, len(members[target]))
        sources.append(members[source][rows])
        targets.append(members[target][columns])
    return adjacency_from_edges(np.concatenate(sources), np.concatenate(targets), model.nodes)


def _distinct_pairs(
    rows: np.ndarray, columns: np.ndarray, count: int, same: bool, rng: np.random.Generator
) -> np.ndarray:
    """Flat indices drawn by row weight × column weight; off the diagonal if the class is `same`."""
    if count > DENSE_BLOCK * len(rows) * len(columns):
        # The earliest of exponential clocks are a weighted sample without replacement.
        clocks = rng.standard_exponential((len(rows), len(columns))) / np.outer(rows, columns)
        if same:
            np.fill_diagonal(clocks, np.inf)
        return np.argpartition(clocks, count - 1, axis=None)[:count]
    row_totals, column_totals = np.cumsum(rows), np.cumsum(columns)
    # A sentinel above every index keeps each search within the array.
    chosen = np.array([len(rows) * len(columns)])
    while missing := count + 1 - len(chosen):
        row, column = (
            np.searchsorted(totals, rng.random(missing) * totals[-1])
            for totals in (row_totals, column_totals)
        )
        drawn = row * len(columns) + column
        drawn = np.sort(drawn[row != column] if same else drawn)
        places = np.searchsorted(chosen, drawn)
        new = (chosen[places] != drawn) & (np.diff(drawn, prepend=-1) != 0)
        chosen = np.insert(chosen, places[new], drawn[new])
    return chosen[:-1]


def _gaussians(model: BlockModel, labels: np.ndarray, rng: np.random.Generator) -> Features:
    """Unit noise, raised in every column j with j mod classes equal to the node's class."""
    features = rng.standard_normal((model.nodes, model.features), dtype=np.float32)
    owner = np.arange(model.features) % model.classes
    lift = (SIGNAL / np.sqrt(np.bincount(owner)[owner])).astype(np.float32)
    # In batches of rows, so that the features are never held twice.
    rows = max(1, (1 << 20) // model.features)
    for start in range(0, model.nodes, rows):
        features[start : start + rows] += (labels[start : start + rows, None] == owner) * lift
    return features


def _words(model: BlockModel, labels: np.ndarray, rng: np.random.Generator) -> Features:
    """A binary bag of words, with the same columns favoured as in `_gaussians`."""
    draws = max(1, min(WORDS, model.features // 10))
    columns = rng.integers(model.features, size=(model.nodes, draws), dtype=np.int32)
    own = columns - columns % model.classes + labels[:, None].astype(np.int32)
    favoured = (rng.random(columns.shape, dtype=np.float32) < OWN_WORDS) & (own < model.features)
    columns[favoured] = own[favoured]
    words = sp.csr_array(
        (np.ones(columns.size, np.float32), columns.ravel(), np.arange(model.nodes + 1) * draws),
        shape=(model.nodes, model.features),
    )
    words.sum_duplicates()
    words.data[:] = 1
    return words
