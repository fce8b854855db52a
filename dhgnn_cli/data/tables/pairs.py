"""A user's file of node pairs to score."""

import logging
from itertools import repeat
from pathlib import Path

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.tables.ends import SOURCES, read_edges
from dhgnn_cli.data.tables.source import Dialect
from dhgnn_cli.data.tables.table import workspace


def read_pairs(path: Path, graph: Graph) -> np.ndarray:
    """The node positions of each pair, as (2, pairs), in the file's order and with its repeats."""
    ids = map(str, range(graph.nodes)) if graph.ids is None else graph.ids.tolist()
    position = {node: index for index, node in enumerate(ids)}
    with workspace() as space:
        pairs = read_edges(space, Path(path), "pairs", Dialect(), is_id=position.__contains__)
        table, columns = pairs.table, (pairs.source, pairs.target)
        if table.layout and table.header and table.named(SOURCES) is None:
            logging.getLogger(__name__).info(f"{path}: took {table.names[:2]} for the header.")
        cells = [table.array(f"c{column}") for column in columns]
        found = np.array([np.fromiter(map(position.get, end, repeat(-1)), int) for end in cells])
        for row, side in np.argwhere(found.T < 0)[:1]:
            hint = "To add nodes, import the graph again."
            if graph.ids is None:
                hint = f"Its nodes are numbered from 0 to {graph.nodes - 1}."
            column, problem = columns[side], "VALUE is not a node of the graph"
            table.refuse(column, f"c{column} = ?", problem, hint, cells[side][row])
    return found
