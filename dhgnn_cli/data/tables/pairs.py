"""A user's file of node pairs to score."""

import logging
from pathlib import Path

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.tables.edgelist import edges_of_table, read_edge_table
from dhgnn_cli.data.tables.ids import whole_id
from dhgnn_cli.data.tables.names import names_ends
from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.data.tables.table import workspace


def read_pairs(path: Path, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's nodes, with -1 for an unknown id, and its ids as they were written.

    Both are (2, pairs), in the file's order and with its repeats. Where the graph has two sets of
    nodes, each end is looked up in its own.
    """
    ids = list(map(str, range(graph.nodes))) if graph.ids is None else graph.ids.tolist()
    if graph.sides is None:
        positions = [{node: index for index, node in enumerate(ids)}] * 2
    else:
        members = (np.flatnonzero(graph.sides == side).tolist() for side in (False, True))
        positions = [{ids[index]: index for index in each} for each in members]
    options = ImportOptions(path)
    with workspace() as space:
        table = read_edge_table(
            space, options, "pairs", lambda cell: any(cell in each for each in positions)
        )
        ends = edges_of_table(table, options).ends
        if table.layout and table.header and not names_ends(table.names):
            logging.getLogger(__name__).info(f"{path}: took {table.names[:2]} for the header.")
        cells = [table.array(f"c{column}") for column in ends]
        found = np.array(
            [
                [known[node] if node in known else known.get(whole_id(node), -1) for node in end]
                for known, end in zip(positions, cells, strict=True)
            ]
        )
    return found, np.array(cells, np.dtypes.StringDType())
