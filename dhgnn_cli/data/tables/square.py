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
    import pandas as pd

    width, height = len(table.names), table.count()
    if width < 3 or (table.header and names_ends(table.names)):
        return None
    words = not all(map(looks_numeric, table.sample(0, 20)))
    labelled = 0 in table.unnamed or words or (table.header and width == height + 1)
    columns = list(range(labelled, width))
    if len(columns) < MIN_WIDTH and len(columns) != height and not bipartite:
        return None
    if (cells := read_block(table, columns)) is None:
        return None
    cells = np.nan_to_num(cells, copy=False)
    heads = table.names[labelled:] if table.header else list(map(str, range(len(columns))))
    rows = table.array("coalesce(c0, '')").tolist() if labelled else None
    same = rows is not None and sorted(rows) == sorted(heads)
    binary = bool(((cells == 0) | (cells == 1)).all())
    # In a list of edges, the first two columns are hardly ever both 0 again and again.
    sparse = len(columns) >= MIN_WIDTH and 5 * np.mean(cells[:, :2] == 0) > 2
    square = len(columns) == height
    hollow = square and height > 2 and not cells.diagonal().any()
    if not (same or sparse or hollow or (binary and height > 2) or (square and height >= 10)):
        return None
    if rows is not None and (len(set(rows)) < height or "" in rows):
        return None
    numbered = rows in (None, *([str(n + start) for n in range(height)] for start in (0, 1)))
    if not bipartite and not (square and (same or numbered or not table.header)):
        raise UserError(
            f"{table.source.name} looks like a matrix, not a list of edges, but its {height:,} "
            f"rows and {len(columns):,} columns are not the same nodes.",
            "Pass --bipartite if they are two sets of nodes. If it is a list of edges, pass "
            "--source and --target.",
        )
    if bipartite:
        rows = rows or list(map(str, range(height)))
    elif not same:
        rows = heads = rows or heads
    source, target = np.nonzero(cells)
    edges = {"source": np.array(rows, object)[source], "target": np.array(heads, object)[target]}
    weights = {} if binary else {"weight": cells[source, target]}
    ids = [*(rows or ()), *(heads if bipartite else ())]
    plain = not bipartite and not labelled and not table.header
    return Network(
        "an adjacency matrix",
        pd.DataFrame(edges | weights),
        pd.DataFrame({"id": ids}),
        directed=None,
        sides=np.arange(len(ids)) >= height if bipartite else None,
        other_ids={"numbers from 1": [str(n + 1) for n in range(height)]} if plain else {},
    )
