"""The node table: its ids, and what its other columns give a graph."""

from typing import Any

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED
from dhgnn_cli.data.tables.labels import read_labels
from dhgnn_cli.data.tables.options import NODE_ROLES, ImportOptions, flag
from dhgnn_cli.data.tables.parts import find_masks, read_groups, read_masks, read_split, read_times
from dhgnn_cli.data.tables.reading import name_of, read_table
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.source import TableSource, plain_name
from dhgnn_cli.data.tables.table import Workspace
from dhgnn_cli.errors import UserError

ID_NAMES = ("id", "nodeid", "node", "vertexid", "vertex")


def read_nodes(space: Workspace, options: ImportOptions) -> Roles:
    path, id_column = name_of(options.nodes, "nodes"), options.id
    others = [name for key in NODE_ROLES[1:] if (name := getattr(options, key))]
    given = {name.strip().casefold() for name in [id_column, *others] if name}
    given = {name for name in given if not name.isdecimal()}

    def is_header(cells: list[str]) -> bool:
        if given:
            return given <= set(cells) and (len(cells) > 1 or not others)
        return not set(ID_NAMES).isdisjoint(map(plain_name, cells))

    table = read_table(
        space, options.nodes, TableSource(path, "nodes", options.dialect("nodes"), is_header)
    )
    column = table.find(id_column, "--id") if id_column else table.named(ID_NAMES)
    if column is None:
        column = 0
        if 0 in table.unnamed and not table.count("TRY_CAST(c0 AS BIGINT) IS NULL"):
            raise UserError(
                f"{path}: the first column has no name, and could hold ids or row numbers.",
                "Pass --id 1 if it holds the ids, or --id with the name of their column.",
            )
    table.check_ids(column)
    repeats = f"GROUP BY c{column} HAVING count(*) > 1 ORDER BY 2 LIMIT 1"
    for node, first in table.rows(f"c{column}, min(rowid)", repeats):
        problem = f"the id VALUE is a duplicate of {table.place(first)}"
        hint = "Give each node one row, or name the column of ids with --id."
        table.refuse(column, f"c{column} = ? AND rowid > ?", problem, hint, node, first)
    roles = Roles(table, {column: "id"})
    for key in NODE_ROLES[1:]:
        if name := getattr(options, key):
            roles.assign(table.find(name, flag(key)), key.replace("_", " "))
    return roles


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
