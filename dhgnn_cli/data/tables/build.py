"""From an edge table, a node table and a feature matrix to a graph and an account of it."""

from typing import Any

import numpy as np

from dhgnn_cli.data.features import plain_features
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.tables.direction import canonical, one_way_rows
from dhgnn_cli.data.tables.edges import assign_edge_flags, read_edge_columns
from dhgnn_cli.data.tables.ends import EdgeList, read_edges
from dhgnn_cli.data.tables.kinds import padded
from dhgnn_cli.data.tables.matrix import read_matrix
from dhgnn_cli.data.tables.nodes import read_node_columns, read_nodes, read_targets
from dhgnn_cli.data.tables.options import NODE_ROLES, ImportOptions, flag
from dhgnn_cli.data.tables.roles import Roles, apply_column_flags
from dhgnn_cli.data.tables.summary import summarise
from dhgnn_cli.data.tables.table import CellTable, Workspace, workspace
from dhgnn_cli.errors import UserError


def import_tables(name: str, options: ImportOptions) -> tuple[Graph, dict[str, Any]]:
    """The graph, and a summary of what was understood. Nothing is stored."""
    for key in (*NODE_ROLES, "keep"):
        if getattr(options, key) and options.nodes is None:
            raise UserError(f"{flag(key)} names a column of the node table.", "Pass --nodes FILE.")
    matrix = None if options.features is None else read_matrix(options.features)
    with workspace() as space:
        nodes = None if options.nodes is None else read_nodes(space, options)
        rows = 0 if matrix is None else matrix.values.shape[0]
        if nodes:
            if rows and rows != nodes.table.count():
                raise UserError(
                    f"--features has {rows:,} rows, but the node table has {nodes.table.count():,}."
                )
            space.db.execute(
                f"CREATE TABLE listed AS SELECT c{nodes.column_for('id')} AS id FROM nodes ORDER BY rowid"
            )
        else:
            space.db.execute(
                "CREATE TABLE listed AS SELECT range::VARCHAR AS id FROM range(?)", [rows]
            )
        listed = space.db.table("listed").shape[0]

        def is_id(cell: str) -> bool:
            return bool(space.db.execute("SELECT 1 FROM listed WHERE id = ?", [cell]).fetchall())

        pairs = read_edges(
            space,
            options.edges,
            "edges",
            options.dialect("edges"),
            is_id=is_id if listed else None,
            source=options.source,
            target=options.target,
        )
        edges = Roles(pairs.table, {pairs.source: "source", pairs.target: "target"})
        assign_edge_flags(edges, options)
        apply_column_flags(options, edges, nodes)
        if matrix is not None and nodes is None:
            _check_row_numbers(pairs, listed)
        ids, ends = _number_nodes(space, pairs, listed)
        if nodes and ends.min() >= listed:
            raise UserError("No id of the edges is in the node table.", "Ids are compared as text.")
        if nodes and listed - 1 not in ends:
            _refuse_totals(nodes.table, nodes.column_for("id") or 0, ids[listed - 1])
        table = read_edge_columns(edges, options, ends)
        targets = read_targets(nodes, options, len(ids))
        if nodes:
            read_node_columns(nodes)

    found = [*(nodes.values.values() if nodes else ()), *([matrix] if matrix else [])]
    columns = tuple(padded(column, len(ids)) for column in found)
    adjacency = adjacency_from_edges(*ends, len(ids))
    one_way = None if options.directed else one_way_rows(table, adjacency)
    table, directed = one_way or table, not (options.undirected or one_way)
    if not directed:
        adjacency = adjacency_from_edges(*ends, len(ids), undirected=True)
    table = canonical(table, either_way=not directed)
    repeats = (np.diff(table.ends) == 0).all(axis=0).any()
    graph = Graph(
        name,
        plain_features(columns, len(ids)),
        adjacency,
        directed=directed,
        ids=ids,
        columns=columns,
        edge_table=table if table.columns or repeats else None,
        **targets,
    )
    unlisted = ids[listed:] if nodes else ids[:0]
    return graph, summarise(graph, options, [r for r in (edges, nodes) if r], unlisted, [])


def _check_row_numbers(edges: EdgeList, rows: int) -> None:
    for column in (edges.source, edges.target):
        edges.table.refuse(
            column,
            f"c{column} NOT IN (SELECT id FROM listed)",
            f"VALUE is not a row of the features, which are numbered from 0 to {rows - 1}",
            "Pass --nodes with the id of each row.",
        )


def _refuse_totals(nodes: CellTable, column: int, last_id: str) -> None:
    if last_id.casefold().rstrip(":") in ("total", "totals", "grand total", "sum"):
        problem = "the last row, VALUE, has no edges and looks like a row of totals"
        hint = "Remove it, or move it up if it is a node."
        nodes.refuse(column, f"c{column} = ?", problem, hint, last_id)


def _number_nodes(space: Workspace, edges: EdgeList, listed: int) -> tuple[np.ndarray, np.ndarray]:
    """All ids, and the positions among them of each edge's ends."""
    source, target = f"c{edges.source}", f"c{edges.target}"
    # Shorter ids first puts whole numbers in their own order, whatever the order of the edges.
    space.db.execute(
        f"""CREATE TABLE numbered AS
        SELECT id, rowid::INTEGER AS position FROM listed
        UNION ALL
        SELECT id, (? + row_number() OVER (ORDER BY length(id), id) - 1)::INTEGER
        FROM (SELECT {source} AS id FROM edges UNION SELECT {target} FROM edges)
        ANTI JOIN listed USING (id)""",
        [listed],
    )
    ends = space.db.execute(
        f"""SELECT edges.rowid::INTEGER AS line, tails.position AS source,
        heads.position AS target FROM edges
        JOIN numbered tails ON tails.id = {source} JOIN numbered heads ON heads.id = {target}"""
    ).fetchnumpy()
    ids = space.db.execute("SELECT id FROM numbered ORDER BY position").fetchnumpy()["id"]
    order = np.argsort(ends["line"], kind="stable")
    return ids.astype(np.dtypes.StringDType()), np.stack(
        [ends["source"][order], ends["target"][order]]
    )
