"""What each node's edges hold: summaries of the edge columns and of repeats, by direction."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import GAPS, Column, EdgeTable
from dhgnn_cli.data.edges import edge_list
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.inputs.columns import as_dense, category_counts, indicators
from dhgnn_cli.weights import Weights

MAX_KINDS = 12
# Sums and squares of larger numbers would overflow.
LARGEST = 1e18


def edge_rows(graph: Graph) -> EdgeTable:
    """The edge table or, for a graph that needs none, a row per edge."""
    if graph.edge_table is not None:
        return graph.edge_table
    ends = edge_list(graph.adjacency)
    return EdgeTable(ends if graph.directed else ends[:, ends[0] <= ends[1]])


def arcs(graph: Graph, table: EdgeTable) -> tuple[np.ndarray, np.ndarray]:
    """(2, arcs) of source and target, and each arc's row. An undirected row runs both ways."""
    ends, rows = table.ends, np.arange(table.ends.shape[1])
    if graph.directed:
        return ends, rows
    turned = rows[ends[0] != ends[1]]
    return np.hstack([ends, ends[::-1, turned]]), np.concatenate([rows, turned])


def edge_column(table: EdgeTable, name: str, kind: str) -> Column:
    """All gaps, if the table lacks it."""
    return table.column(name) or Column(name, kind, np.full(table.ends.shape[1], GAPS[kind]))  # type: ignore[arg-type]


def has_repeats(graph: Graph) -> bool:
    return arcs(graph, edge_rows(graph))[0].shape[1] > graph.adjacency.nnz


def fit_edges(graph: Graph) -> Weights | None:
    if (table := graph.edge_table) is None:
        return None
    entries: list[dict] = []
    for column in table.columns:
        entry, values = {"name": column.name, "kind": column.kind}, column.values
        if column.kind == "category":
            entries.append(entry | {"categories": list(category_counts(column, MAX_KINDS))})
        elif column.kind == "matrix":
            entries.append(entry)
        elif column.kind != "text" and len(known := values[~np.isnan(values)]):
            if column.kind == "time" or column.name == table.time:
                entries.append(entry | {"origin": float(known.max())})
            else:
                entries.append(entry | {"signed": bool(known.min() < 0 < known.max())})
    notes = {"columns": entries, "repeats": has_repeats(graph)}
    return Weights(notes=notes) if any(notes.values()) else None


def edge_summaries(fitted: Weights, graph: Graph) -> np.ndarray:
    """float32, first of a node's outgoing edges and then of its incoming ones. NaN without any.

    A number gives its mean, deviation, least, greatest and sum; a signed one also the count and
    share of negative values and the sum of sizes; a time its span in place of the sum. A category
    gives the count and share of each common value, and a vector its mean. Repeats give the rows,
    the rows per neighbour, and the most that one neighbour has.
    """
    table = edge_rows(graph)
    ends, rows = arcs(graph, table)
    blocks = []
    for own, other in (ends, ends[::-1])[: 1 + graph.directed]:
        ones = np.ones(len(rows), np.float32)
        held = sp.csr_array((ones, (own, rows)), shape=(graph.nodes, table.ends.shape[1]))
        found = [b for entry in fitted.notes["columns"] for b in _summarised(entry, table, held)]
        if fitted.notes["repeats"]:
            repeats = sp.csr_array((ones, (own, other)), shape=graph.adjacency.shape)
            mean, _, _, most, total = row_summaries(repeats.indptr, repeats.data)
            found += [total, mean, most]
        blocks += [block.reshape(graph.nodes, -1) for block in found]
    return np.hstack(blocks, dtype=np.float32)


def row_summaries(starts: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    """Mean, deviation, least, greatest and sum of values[starts[i] : starts[i + 1]], less gaps."""
    known = ~np.isnan(values)
    starts = np.append(0, known.cumsum())[starts]
    values, counts = values[known].astype(float), np.diff(starts)
    filled = counts > 0
    found = np.full((5, len(counts)), np.nan)
    found[4] = 0
    if len(values):
        firsts, counts = starts[:-1][filled], counts[filled]
        total = np.add.reduceat(values, firsts)
        squares = np.add.reduceat((values - np.repeat(total / counts, counts)) ** 2, firsts)
        least, most = (extreme.reduceat(values, firsts) for extreme in (np.minimum, np.maximum))
        # Rounding must not make equal values seem to differ.
        deviation = np.sqrt(squares / counts) * (least < most)
        found[:, filled] = total / counts, deviation, least, most, total
    return list(found)


def _summarised(entry: dict, table: EdgeTable, held: sp.csr_array) -> Iterator[np.ndarray]:
    """`held` marks each node's rows of the table."""
    column, counts = edge_column(table, entry["name"], entry["kind"]), np.diff(held.indptr)
    counts = np.where(counts > 0, counts, np.nan)[:, None]
    if entry["kind"] in ("category", "matrix"):
        is_kind = entry["kind"] == "category"
        sums = as_dense(
            held @ (indicators(column, entry["categories"]) if is_kind else column.values)
        )
        yield from [sums, sums / counts] if is_kind else [sums / counts]
        return
    values = (column.values - entry.get("origin", 0)).clip(-LARGEST, LARGEST)
    *spread, total = row_summaries(held.indptr, values[held.indices])
    yield from [*spread, spread[3] - spread[2] if "origin" in entry else total]
    if entry.get("signed"):
        negative = held @ (values < 0)
        yield from [negative, negative / counts[:, 0], held @ np.abs(np.nan_to_num(values))]
