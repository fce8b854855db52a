"""Import tables that are given as text, in the test's own folder."""

from pathlib import Path

import numpy as np
import pytest

from dhgnn_cli.data.tables.build import import_tables
from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.errors import UserError

NODES = 30
# A ring with chords, in which no edge has its reverse.
PAIRS = [(n, (n + step) % NODES) for n in range(NODES) for step in (1, 4, 9) if n % 7 or step < 9]


def imported(edges, nodes=None, **keywords):
    """The graph and its summary."""
    given = {"edges": edges, "nodes": nodes, "features": keywords.pop("features", None)}
    for kind, content in given.items():
        if isinstance(content, str | bytes):
            given[kind] = Path(f"{kind}.txt")
            given[kind].write_bytes(content.encode() if isinstance(content, str) else content)
    return import_tables("g", ImportOptions(**given, **keywords))


def graph_of(edges, nodes=None, **keywords):
    return imported(edges, nodes, **keywords)[0]


def refusal(edges, nodes=None, **keywords):
    with pytest.raises(UserError) as caught:
        imported(edges, nodes, **keywords)
    return str(caught.value)


def lines(form, header="", pairs=PAIRS):
    """A line for each edge from `a` to `b`. `n` counts the lines, and `w` is from 1 to 5."""
    rows = (form.format(a=a, b=b, n=n, w=(a + 2 * b) % 5 + 1) for n, (a, b) in enumerate(pairs))
    return "".join(f"{line}\n" for line in [*filter(None, [header]), *rows])


def table(**columns):
    """A node table with the ids 0, 1, … and the cells of each column repeated to fill it."""
    rows = [
        [str(n), *('"' + str(cells[n % len(cells)]) + '"' for cells in columns.values())]
        for n in range(NODES)
    ]
    return "".join(",".join(row) + "\n" for row in [["id", *columns], *rows])


def edges_of(graph, prefix=""):
    ids = [node.removeprefix(prefix) for node in graph.ids.tolist()]
    return sorted((int(ids[a]), int(ids[b])) for a, b in np.transpose(graph.adjacency.nonzero()))


EDGES = lines("{a},{b}", "source,target")
