"""From an edge table, a node table and a feature matrix to a graph and an account of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED, Graph, adjacency_from_edges
from dhgnn_cli.data.tables.edges import EdgeTable, read_edges
from dhgnn_cli.data.tables.encoding import Column, encode
from dhgnn_cli.data.tables.features import matrix_column, number_column, read_column, read_matrix
from dhgnn_cli.data.tables.layout import Format
from dhgnn_cli.data.tables.nodes import headline_metric, read_labels, read_nodes, read_split
from dhgnn_cli.data.tables.numbers import read_plain_numbers
from dhgnn_cli.data.tables.summary import Roles, summarise
from dhgnn_cli.data.tables.table import Table, Workspace, workspace
from dhgnn_cli.errors import UserError


@dataclass(frozen=True)
class Request:
    """The flags of `dhgnn import`. A column is a name, or a number from 1."""

    edges: Path
    nodes: Path | None = None
    features: Path | None = None
    source: str | None = None
    target: str | None = None
    id: str | None = None
    label: str | None = None
    split: str | None = None
    categorical: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    undirected: bool = False
    edges_format: Format = field(default_factory=Format)
    nodes_format: Format = field(default_factory=Format)


def import_tables(name: str, request: Request) -> tuple[Graph, dict[str, Any]]:
    """The graph, and a summary of what was understood. Nothing is stored."""
    _check_flags(request)
    matrix = read_matrix(request.features) if request.features else None
    with workspace() as space:
        nodes, roles = _list_nodes(space, request, matrix)
        listed = space.db.table("listed").shape[0]

        def is_id(cell: str) -> bool:
            return bool(space.db.execute("SELECT 1 FROM listed WHERE id = ?", [cell]).fetchall())

        edges = read_edges(
            space,
            request.edges,
            "edges",
            request.edges_format,
            is_id=is_id if listed else None,
            source=request.source,
            target=request.target,
        )
        if matrix is not None and nodes is None:
            _check_row_numbers(edges, listed)
        ids, source, target = _number_nodes(space, edges, listed)
        if nodes and min(source.min(), target.min()) >= listed:
            raise UserError(
                f"No id in {request.edges}, such as '{ids[listed]}', is in {request.nodes}, "
                f"which has ids such as '{ids[0]}'.",
                "Ids are compared as text. Name their columns with --id, --source and --target.",
            )
        last_is_linked = listed - 1 in source or listed - 1 in target
        if nodes and roles.id is not None and not last_is_linked:
            _refuse_totals(nodes, roles.id, ids[listed - 1])
        labels, classes, masks = _read_targets(nodes, roles, len(ids))
        columns = _read_features(nodes, roles, len(ids)) if nodes else []
        if matrix is not None:
            columns.append(matrix_column(matrix, len(ids)))

    features, encoding = encode(columns, len(ids))
    graph = Graph(
        name,
        features,
        adjacency_from_edges(source, target, len(ids), undirected=request.undirected),
        labels,
        classes,
        directed=not request.undirected,
        masks=masks,
        metric=headline_metric(labels, len(classes)),
        ids=ids,
        encoding=encoding,
    )
    unlisted = ids[listed:] if nodes else ids[:0]
    return graph, summarise(graph, edges, len(source), nodes, roles, unlisted)


def _check_flags(request: Request) -> None:
    for flag in ("id", "label", "split", "categorical", "ignore"):
        if getattr(request, flag) and not request.nodes:
            raise UserError(f"--{flag} names a column of the node table.", "Pass --nodes FILE.")
    if request.split and not request.label:
        raise UserError("--split divides the labelled nodes.", "Pass --label COLUMN.")


def _list_nodes(space: Workspace, request: Request, matrix: Any) -> tuple[Table | None, Roles]:
    """Make the table `listed`: the nodes whose order the user has fixed."""
    if request.nodes is None:
        space.db.execute(
            "CREATE TABLE listed AS SELECT range::VARCHAR AS id FROM range(?)",
            [0 if matrix is None else matrix.shape[0]],
        )
        return None, Roles()
    named = [name for name in (request.label, request.split) if name]
    nodes, id_column = read_nodes(space, request.nodes, request.nodes_format, request.id, named)
    roles = Roles(
        id_column,
        nodes.find(request.label, "--label") if request.label else None,
        nodes.find(request.split, "--split") if request.split else None,
        {nodes.find(name, "--categorical") for name in request.categorical},
        {nodes.find(name, "--ignore"): "--ignore" for name in request.ignore},
    )
    taken = [*roles.special, *roles.ignored]
    if repeated := [column for column in taken if taken.count(column) > 1]:
        raise UserError(
            f"{request.nodes}: the column '{nodes.names[repeated[0]]}' has two roles.",
            "Give --id, --label, --split and --ignore different columns.",
        )
    if matrix is not None and matrix.shape[0] != nodes.count():
        raise UserError(
            f"{request.features} has {matrix.shape[0]:,} rows, "
            f"but {request.nodes} has {nodes.count():,}.",
            "Give a row of features for each row of the node table, in the same order.",
        )
    space.db.execute(f"CREATE TABLE listed AS SELECT c{id_column} AS id FROM nodes ORDER BY rowid")
    return nodes, roles


def _check_row_numbers(edges: EdgeTable, rows: int) -> None:
    for column in (edges.source, edges.target):
        edges.table.refuse(
            column,
            f"c{column} NOT IN (SELECT id FROM listed)",
            f"VALUE is not a row of the features, which are numbered from 0 to {rows - 1}",
            "Pass --nodes with the id of each row.",
        )


def _refuse_totals(nodes: Table, column: int, last_id: str) -> None:
    if last_id.casefold().rstrip(":") in ("total", "totals", "grand total", "sum"):
        problem = "the last row, VALUE, has no edges and looks like a row of totals"
        hint = "Remove it, or move it up if it is a node."
        nodes.refuse(column, f"c{column} = ?", problem, hint, last_id)


def _number_nodes(
    space: Workspace, edges: EdgeTable, listed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
        f"""SELECT tails.position AS source, heads.position AS target FROM edges
        JOIN numbered tails ON tails.id = {source} JOIN numbered heads ON heads.id = {target}"""
    ).fetchnumpy()
    ids = space.db.execute("SELECT id FROM numbered ORDER BY position").fetchnumpy()["id"]
    return (
        ids.astype(np.dtypes.StringDType()),
        np.asarray(ends["source"]),
        np.asarray(ends["target"]),
    )


def _read_targets(
    table: Table | None, roles: Roles, nodes: int
) -> tuple[np.ndarray, tuple[str, ...], np.ndarray | None]:
    if table is None or roles.label is None:
        return np.full(nodes, UNLABELLED, np.int64), (), None
    classes, labels = read_labels(table, roles.label, trusted=roles.label in roles.categorical)
    beyond = (0, nodes - len(labels))
    masks = None
    if roles.split is not None:
        masks = np.pad(read_split(table, roles.split, labels), ((0, 0), beyond))[None]
    return np.pad(labels, beyond, constant_values=UNLABELLED), classes, masks


def _read_features(table: Table, roles: Roles, nodes: int) -> list[Column]:
    """Columns that turn out to be no features are added to `roles.ignored`."""
    taken = {*roles.special, *roles.ignored}
    free = [index for index in range(len(table.names)) if index not in taken]
    plain = read_plain_numbers(table, sorted({*free} - roles.categorical - table.unnamed))
    columns = []
    for index in free:
        if index in plain:
            columns.append(number_column(table.names[index], plain.pop(index), nodes))
            continue
        column = read_column(table, index, nodes, categorical=index in roles.categorical)
        if isinstance(column, str):
            roles.ignored[index] = column
        else:
            columns.append(column)
    return columns
