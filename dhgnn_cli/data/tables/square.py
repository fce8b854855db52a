"""An adjacency matrix that was saved as a table."""

import numpy as np

from dhgnn_cli.data.readers.network import Network
from dhgnn_cli.data.tables.names import names_ends
from dhgnn_cli.data.tables.numbers import read_block
from dhgnn_cli.data.tables.source import looks_numeric
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError

# Narrower tables of numbers are more often edge lists with values.
MIN_WIDTH = 5


def read_adjacency_matrix(table: CellTable, *, bipartite: bool) -> Network | None:
    """Rows are sources, and every cell but 0 is an edge. None for a list of edges."""
    if (found := _cells(table)) is None:
        return None
    import pandas as pd

    cells, rows, heads = found
    height, width = cells.shape
    spelling = {row.casefold(): row for row in rows or ()}
    if rows and set(rows) != set(heads):
        heads = [spelling.get(head.casefold(), head) for head in heads]
    same = rows is not None and sorted(rows) == sorted(heads)
    binary, square = bool(((cells == 0) | (cells == 1)).all()), height == width
    hollow = square and not cells.diagonal().any()
    sure = height > 2 and (hollow or binary or not square or height >= 2 * MIN_WIDTH)
    if not (same or sure or _mostly_zeros(cells)):
        return None
    numbered = rows in (None, *([str(n + start) for n in range(height)] for start in (0, 1)))
    if not bipartite and not (square and (same or numbered or not table.header)):
        raise UserError(
            f"{table.source.name} looks like a matrix, not a list of edges, but its {height:,} "
            f"rows and {width:,} columns are not the same nodes.",
            "Make them the same, or pass --bipartite if they are two sets of nodes. "
            "If it is a list of edges, pass --source and --target.",
        )
    plain = not bipartite and rows is None and not table.header
    if bipartite:
        rows = rows or list(map(str, range(height)))
    elif rows is None or not same:
        rows = heads = rows or heads
    source, target = np.nonzero(cells)
    edges = {"source": np.array(rows, object)[source], "target": np.array(heads, object)[target]}
    ids = [*rows, *(heads if bipartite else ())]
    return Network(
        "an adjacency matrix",
        pd.DataFrame(edges | ({} if binary else {"weight": cells[source, target]})),
        pd.DataFrame({"id": ids}),
        directed=None,
        sides=np.arange(len(ids)) >= height if bipartite else None,
        other_ids={"numbers from 1": [str(n + 1) for n in range(height)]} if plain else {},
    )


def _cells(table: CellTable) -> tuple[np.ndarray, list[str] | None, list[str]] | None:
    """The numbers, with the names of their rows and columns, if they could be a matrix."""
    width, height = len(table.names), table.count()
    if width < 3 or (table.header and names_ends(table.names)):
        return None
    while width > 3 and width - 1 in table.unnamed:
        width -= 1
    words = not all(map(looks_numeric, table.head(0)))
    labelled = 0 in table.unnamed or words or (table.header and width == height + 1)
    columns = list(range(labelled, width))
    if len(columns) != height:
        if len(columns) < MIN_WIDTH:
            return None
        numbers = ", ".join(
            f"coalesce(TRY_CAST(coalesce(c{c}, '0') AS DOUBLE), 2)" for c in columns[:2]
        )
        start = np.array(table.rows(numbers, "LIMIT 1000"))
        if not (_mostly_zeros(start) or np.isin(start, (0, 1)).all()):
            return None
    rows = table.array("coalesce(c0, '')").tolist() if labelled else None
    if rows is not None and len(set(rows) - {""}) < height:
        return None
    if (cells := read_block(table, columns)) is None:
        return None
    heads = [table.names[c] if table.header else str(c - labelled) for c in columns]
    return np.nan_to_num(cells, copy=False), rows, heads


def _mostly_zeros(cells: np.ndarray) -> bool:
    """In a list of edges at most one of the first two cells of a row is 0."""
    return len(cells) >= MIN_WIDTH and bool(np.mean(cells[:, :2] == 0) > 0.5)
