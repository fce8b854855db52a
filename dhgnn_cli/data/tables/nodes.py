"""The node table: its ids, and what its other columns give a graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED
from dhgnn_cli.data.readers.network import Network
from dhgnn_cli.data.tables.edgelist import EdgeList
from dhgnn_cli.data.tables.labels import read_labels
from dhgnn_cli.data.tables.options import NODE_ROLES, ImportOptions, flag
from dhgnn_cli.data.tables.parts import find_masks, read_groups, read_masks, read_split, read_times
from dhgnn_cli.data.tables.profiles import could_be_ids
from dhgnn_cli.data.tables.reading import name_of, read_table
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.source import Dialect, TableSource, bare_name, plain_name
from dhgnn_cli.data.tables.table import CellTable, Workspace
from dhgnn_cli.errors import UserError

ID_NAMES = ("id", "nodeid", "node", "vertexid", "vertex")
ROWS = "rows"
MAX_ID_CANDIDATES = 8


@dataclass
class NodeList:
    roles: Roles
    id: int | None
    """None where the ids are the rows' numbers from 0."""
    own: int
    """How many of the rows the user's table gave. A graph file gave the others."""

    @property
    def table(self) -> CellTable:
        return self.roles.table

    @property
    def id_name(self) -> str:
        return "" if self.id is None else self.table.names[self.id]

    @property
    def id_sql(self) -> str:
        return (
            "(row_number() OVER (ORDER BY rowid) - 1)::TEXT" if self.id is None else f"c{self.id}"
        )


def read_node_table(space: Workspace, options: ImportOptions, network: Network | None) -> CellTable:
    elsewhere = {ROWS, *(map(str.casefold, network.nodes.columns[1:]) if network else ())}
    names = (getattr(options, key) for key in NODE_ROLES)
    given = {name.strip().casefold() for name in names if name and not name.isdecimal()} - elsewhere

    def is_header(cells: list[str]) -> bool:
        if given:
            return given <= {*cells, *map(bare_name, cells)}
        return not set(ID_NAMES).isdisjoint(map(plain_name, cells))

    name = name_of(options.nodes, "nodes")
    return read_table(
        space, options.nodes, TableSource(name, "nodes", options.dialect("nodes"), is_header)
    )


def stated_id(table: CellTable, options: ImportOptions) -> int | None:
    """The column of ids, if a flag or its name says which it is."""
    if options.id == ROWS and not table.has(ROWS):
        return None
    if options.id:
        return table.find(options.id, "--id")
    return table.named(ID_NAMES)


def list_nodes(table: CellTable, options: ImportOptions, edges: EdgeList) -> NodeList:
    column = stated_id(table, options)
    if column is None and not options.id:
        column = _id_by_content(table, options, edges)
    if column is None:
        table.refuse_blank_lines()
        return NodeList(Roles(table), None, table.count())
    table.drop_empty_rows()
    table.check_ids(column, "Fill it in or drop the row.")
    return NodeList(Roles(table, {column: "id"}), column, table.count())


def _id_by_content(table: CellTable, options: ImportOptions, edges: EdgeList) -> int | None:
    """The first column, unless it has another role, or holds measurements, or numbers the rows."""
    names = [getattr(options, key) or "" for key in NODE_ROLES[1:]]
    taken = {table.find(name, "--label") for name in names if table.has(name) or name.isdecimal()}
    if table.index is not None and table.index not in taken:
        return table.index
    named_by_edges = f"c0 IN (SELECT c{edges.source} FROM edges) AND contains(c0, '.')"
    first = 0 not in taken and (could_be_ids(table, 0) or table.count(named_by_edges))
    if first and (0 not in table.unnamed or table.count("TRY_CAST(c0 AS BIGINT) IS NULL")):
        return 0
    others = [c for c in range(1, len(table.names))[:MAX_ID_CANDIDATES] if c not in taken]
    rivals = [c for c in others if holds_ends(table, c, edges)]
    if not rivals:
        return 0 if first else None
    if not first and table.count(f"TRY_CAST(c{rivals[0]} AS DOUBLE) IS NULL"):
        return rivals[0]
    raise UserError(
        f"{table.source.name}: the ids could be in the column '{table.names[rivals[0]]}', or be "
        f"the {'numbers in the first column, which has no name' if first else 'row numbers'}.",
        f"Pass --id {table.spelled(rivals[0])} or --id {table.spelled(0) if first else ROWS}.",
    )


def holds_ends(table: CellTable, column: int, edges: EdgeList) -> bool:
    """Whether the column has a different value in every row, most of which the edges name."""
    ends = " UNION ALL ".join(f"SELECT c{end} FROM edges" for end in edges.ends)
    ((filled, distinct),) = table.rows(f"count(c{column}), count(DISTINCT c{column})")
    return bool(filled == distinct and 2 * table.count(f"c{column} IN ({ends})") > table.count())


def check_distinct_ids(nodes: NodeList) -> None:
    table, column = nodes.table, nodes.id
    if column is None:
        return
    repeats = f"GROUP BY c{column} HAVING count(*) > 1 ORDER BY 2 LIMIT 1"
    for node, first in table.rows(f"c{column}, min(rowid)", repeats):
        problem = f"the id VALUE is a duplicate of {table.place(first)}"
        hint = f"Give each node one row, or name the column of ids with --id, or pass --id {ROWS}."
        table.refuse(column, f"c{column} = ? AND rowid > ?", problem, hint, node, first)


def nodes_of_network(space: Workspace, network: Network, name: str, kind: str) -> NodeList:
    table = read_table(space, network.nodes, TableSource(name, kind, Dialect()))
    return NodeList(Roles(table, {0: "id"}), 0, own=0)


def add_attributes(nodes: NodeList, attributes: CellTable) -> None:
    """A graph file's node attributes join the user's table, whose own columns win."""
    table = nodes.table
    added = [c for c, name in enumerate(attributes.names) if c and not table.has(name)]
    ((twice,),) = attributes.rows("count(*) > count(DISTINCT c0)")
    if not added or twice or nodes.id is None:
        return
    table.db.execute(
        f"""INSERT INTO nodes (c{nodes.id}) SELECT c0 FROM attributes
        WHERE c0 NOT IN (SELECT c{nodes.id} FROM nodes) ORDER BY rowid"""
    )
    cells = [f"c{table.add_column(attributes.names[c])} = attributes.c{c}" for c in added]
    same_node = f"attributes.c0 = nodes.c{nodes.id}"
    table.db.execute(f"UPDATE nodes SET {', '.join(cells)} FROM attributes WHERE {same_node}")


def assign_node_flags(roles: Roles, options: ImportOptions) -> None:
    for key in NODE_ROLES[1:]:
        if name := getattr(options, key):
            roles.assign(roles.table.find(name, flag(key)), key.replace("_", " "))


def read_targets(roles: Roles | None, options: ImportOptions, nodes: int) -> dict[str, Any]:
    """The fields of `Graph` that say what is predicted, and how the nodes are split."""
    if roles is None or (column := roles.column_for("label")) is None:
        return {"labels": np.full(nodes, UNLABELLED, np.int64), "class_names": ()}
    table = roles.table
    labels = read_labels(table, column, options, trusted=roles.declared.get(column) == "category")
    fields: dict[str, Any] = {
        "labels": labels.of(nodes),
        "class_names": labels.classes,
        "label_kind": labels.kind,
        "label_name": table.names[column],
        "metric": labels.metric,
    }
    masks, split = {c: part for c, part in find_masks(table).items() if c in roles.free}, None
    if (column := roles.column_for("split")) is not None:
        split = read_split(table, column, labels.known)
    elif (column := roles.column_for("group")) is not None:
        fields["groups"] = read_groups(table, column, labels.known, nodes)
    elif (column := roles.column_for("node time")) is not None:
        fields["node_time"] = read_times(table, column, labels.known, nodes)
    elif masks:
        split = read_masks(table, masks, labels.known)
        roles.special |= dict.fromkeys(masks, "split")
    if split is not None:
        fields["masks"] = np.pad(split, ((0, 0), (0, nodes - split.shape[1])))[None]
    return fields


def read_node_columns(roles: Roles) -> None:
    for column in find_masks(roles.table):
        if column in roles.free and column not in roles.declared:
            roles.ignored[column] = "a mask of a split that is not used"
    roles.read(roles.free)
