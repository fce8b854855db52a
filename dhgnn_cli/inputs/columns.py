"""The nodes' own numbers, dates, categories and vectors."""

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.features import Features, joined, plain_block
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.weights import Weights

# A column with more values than this has no indicator for those that occur once, and gives each
# value's frequency as a number.
FEW_CATEGORIES = 32
MAX_CATEGORIES = 10_000
DAY = 86_400
CYCLES = (DAY, 7 * DAY, 365.2425 * DAY)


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
        return Weights() if graph.features.shape[1] else None
    names = [column.name for column in of_kind(graph, "matrix")]
    return Weights(notes={"columns": names}) if names else None


def vectors(fitted: Weights, graph: Graph) -> Features:
    """The matrix columns as they are or, in a graph without columns, its features."""
    if "columns" not in fitted.notes:
        return graph.features
    return joined([named(graph, name).values for name in fitted.notes["columns"]], graph.nodes)


def _repeated(counts: dict[str, int]) -> dict[str, int]:
    return {name: count for name, count in counts.items() if count > 1}
