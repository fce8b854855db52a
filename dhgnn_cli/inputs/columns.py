"""The nodes' own numbers, dates, categories and vectors."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.features import Features, compact_features, plain_block
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.weights import Weights

# A column with more values than this has no indicator for those that occur once, and gives each
# value's frequency as a number.
FEW_CATEGORIES = 32
MAX_CATEGORIES = 10_000
DAY = 86_400
CYCLES = (DAY, 7 * DAY, 365.2425 * DAY)
# Of dense vectors: the deviations beyond which values are drawn in, the most columns that keep a
# variance of 1 each, and the rows that their scale is measured on.
TAIL, FULL_WIDTH, SAMPLED_ROWS = 3, 32, 20_000


def present(graph: Graph) -> np.ndarray | slice:
    """The rows to fit on: a split in time keeps the later nodes' places, but blank."""
    return slice(None) if graph.node_time is None else np.flatnonzero(~np.isnan(graph.node_time))


def of_kind(graph: Graph, *kinds: str) -> list[Column]:
    return [column for column in graph.columns or () if column.kind in kinds]


def named(graph: Graph, name: str) -> Column:
    return next(column for column in graph.columns or () if column.name == name)


def category_counts(column: Column, limit: int) -> dict[str, int]:
    """The commonest first. Ties go by name, as the codes depend on rows that a split hides."""
    counts = np.bincount(column.values + 1, minlength=len(column.categories) + 1)[1:].tolist()
    ranked = sorted(zip(column.categories, counts, strict=True), key=lambda c: (-c[1], c[0]))
    return {name: count for name, count in ranked[:limit] if count}


def indicators(column: Column, categories: list[str]) -> sp.csr_array:
    return plain_block({"kind": "category", "categories": categories}, column)


def fit_numbers(graph: Graph) -> Weights | None:
    entries: list[dict] = [{"name": column.name} for column in of_kind(graph, "number", "time")]
    for column in of_kind(graph, "category"):
        if len(counts := category_counts(column, MAX_CATEGORIES)) > FEW_CATEGORIES:
            entries.append({"name": column.name, "counts": _repeated(counts)})
    return Weights(notes={"columns": entries}) if entries else None


def numbers(fitted: Weights, graph: Graph) -> np.ndarray:
    """float64. A date also gives the sine and cosine of its place in the day, week and year."""
    found = []
    for entry in fitted.notes["columns"]:
        column = named(graph, entry["name"])
        if column.kind == "category":
            counts = [entry["counts"].get(name, 1) for name in column.categories]
            found.append(np.array([*counts, np.nan])[column.values])
            continue
        found.append(column.values)
        if column.kind == "time":
            angles = (2 * np.pi * (column.values % cycle) / cycle for cycle in CYCLES)
            found += [wave(angle) for angle in angles for wave in (np.sin, np.cos)]
    return np.column_stack(found)


def fit_categories(graph: Graph) -> Weights | None:
    kept = {}
    for column in of_kind(graph, "category"):
        counts = category_counts(column, MAX_CATEGORIES)
        kept[column.name] = list(counts if len(counts) <= FEW_CATEGORIES else _repeated(counts))
    return Weights(notes={"columns": kept}) if any(kept.values()) else None


def categories(fitted: Weights, graph: Graph) -> sp.csr_array:
    """A category that is new, like a gap, sets no indicator."""
    kept = fitted.notes["columns"].items()
    return sp.hstack([indicators(named(graph, name), own) for name, own in kept], format="csr")


def fit_vectors(graph: Graph) -> Weights | None:
    if graph.columns is None:
        sparse = sp.issparse(graph.features)
        return Weights(notes={"sparse": sparse}) if graph.features.shape[1] else None
    columns = of_kind(graph, "matrix")
    scales = {str(n): _vector_scale(c.values[present(graph)]) for n, c in enumerate(columns)}
    return Weights(scales, {"columns": [column.name for column in columns]}) if columns else None


def vectors(fitted: Weights, graph: Graph) -> Features:
    """The matrix columns, free of their unit. A graph without columns gives its features as is.

    Sparse values go on a log scale on which the median is 1. Dense ones are standardised, with
    their tails drawn in, and a wide matrix is scaled down so as not to drown the other inputs.
    """
    if "columns" not in fitted.notes:
        return sp.csr_array(graph.features) if fitted.notes["sparse"] else as_dense(graph.features)
    blocks = []
    for place, name in enumerate(fitted.notes["columns"]):
        values, scale = named(graph, name).values, fitted.arrays[str(place)]
        if scale.ndim == 1:
            block = sp.csr_array(values, copy=True)
            block.data = np.sign(block.data) * np.log2(1 + np.abs(block.data) / scale[0])
        else:
            block = as_dense(values) - scale[0]
            block /= TAIL * scale[1]
            np.arcsinh(block, out=block)
            block *= TAIL * min(1, FULL_WIDTH / block.shape[1]) ** 0.5
        blocks.append(block)
    if not any(map(sp.issparse, blocks)):
        return np.hstack(blocks)
    return sp.hstack([sp.csr_array(block) for block in blocks], format="csr")


def as_dense(values: Features) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.toarray()


def _vector_scale(values: Features) -> np.ndarray:
    """Of sparse values their median size, and of dense ones each column's mean and deviation."""
    if not isinstance(values := compact_features(values), np.ndarray):
        return np.array([np.median(np.abs(values.data)) if values.nnz else 1], np.float32)
    sample = values[:: 1 + len(values) // SAMPLED_ROWS].astype(float)
    deviation = np.where(np.ptp(sample, axis=0) > 0, sample.std(axis=0), 1)
    return np.array([sample.mean(axis=0), deviation], np.float32)


def _repeated(counts: dict[str, int]) -> dict[str, int]:
    return {name: count for name, count in counts.items() if count > 1}
