"""The table of edges, with its two ends and with what its file declares about the graph."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dhgnn_cli.data.readers.network import Network
from dhgnn_cli.data.tables.edges import assign_edge_flags
from dhgnn_cli.data.tables.ends import find_ends
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.data.tables.names import names_ends
from dhgnn_cli.data.tables.options import EDGE_ROLES, ImportOptions
from dhgnn_cli.data.tables.reading import name_of, read_table
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.source import TableSource, id_space
from dhgnn_cli.data.tables.table import CellTable, Workspace
from dhgnn_cli.data.validation import MAX_DECLARED_NODES
from dhgnn_cli.errors import UserError

KONECT = re.compile(r"^% *(sym|asym|bip)\b.*(?:\n% *\d+ +(\d+) +(\d+) *$)?", re.MULTILINE)
SNAP_UNDIRECTED = re.compile(r"^# *undirected (graph|network)", re.MULTILINE | re.IGNORECASE)
FORWARD, BACKWARD = r"directed|[-=]+>|→", r"<-+|←"
BOTH_WAYS = r"undirected|mutual|--|<[-=]+>|↔"
DICT_KEY = r"""[{,] ?['"]([^'"]+)['"]: """
DICT_VALUE = r"""(?:np\.\w+\()?(?:'([^']*)'|"([^"]*)"|(\[[^\]]*\]|\([^)]*\)|[^,})]+))"""


@dataclass
class EdgeList:
    roles: Roles
    source: int
    target: int
    directed: bool | None = None
    """None where the file does not say."""
    bipartite: bool = False
    declared: tuple[Any, np.ndarray | None] | None = None
    """The ids that the file lists, with or without edges, and which of them are targets."""
    notes: list[str] = field(default_factory=list)

    @property
    def table(self) -> CellTable:
        return self.roles.table

    @property
    def ends(self) -> tuple[int, int]:
        return self.source, self.target


def read_edge_table(
    space: Workspace, options: ImportOptions, kind: str, is_id: Callable[[str], bool] | None
) -> CellTable:
    names = (getattr(options, key) for key in EDGE_ROLES)
    given = {name.strip().casefold() for name in names if name and not name.isdecimal()}

    def is_header(cells: list[str]) -> bool:
        return (len(cells) > 1 and bool(given) and given <= set(cells)) or names_ends(cells)

    source = TableSource(name_of(options.edges, kind), kind, options.dialect(kind), is_header)
    return read_table(space, options.edges, source, is_id)


def edges_of_table(table: CellTable, options: ImportOptions) -> EdgeList:
    if not table.header:
        _spread_dicts(table)
    konect = KONECT.search(table.preamble)
    if konect and not table.header and len(table.names) > 2:
        table.names[2:4] = ["weight", "timestamp"][: len(table.names) - 2]
    roles = Roles(table)
    assign_edge_flags(roles, options)
    stated = [
        table.find(name, flag) if name else default if konect else None
        for name, flag, default in (
            (options.source, "--source", 0),
            (options.target, "--target", 1),
        )
    ]
    if stated[0] is not None and stated[0] == stated[1]:
        raise UserError(f"--source and --target are both the column '{table.names[stated[0]]}'.")
    if len(table.names) < 2:
        stated = [None, None]
    edges = _with_ends(roles, *find_ends(roles, *stated), options)
    spaces = {id_space(table.names[end]) for end in edges.ends}
    edges.bipartite = len(spaces - {None}) == 2
    if konect:
        _declare_konect(edges, konect[1], [int(count) for count in konect.groups()[1:] if count])
    elif SNAP_UNDIRECTED.search(table.preamble):
        edges.directed = False
    _read_directions(edges)
    return edges


def edges_of_network(space: Workspace, network: Network, options: ImportOptions) -> EdgeList:
    path = options.edges if isinstance(options.edges, Path) else None
    source = TableSource(str(path or "the graph"), "edges", options.dialect("edges"))
    if network.edges.empty:
        raise UserError(f"{source.name} has no edges.")
    table = read_table(space, network.edges, source)
    table.path, table.format = path, network.format
    roles = Roles(table)
    assign_edge_flags(roles, options)
    if options.source or options.target:
        raise UserError(
            f"{source.name} is read as {network.format}, which says where each edge starts.",
            "Leave out --source and --target.",
        )
    edges = _with_ends(roles, 0, 1, options)
    edges.directed, edges.bipartite = network.directed, network.bipartite
    edges.declared, edges.notes = (network.nodes["id"], network.sides), list(network.notes)
    return edges


def _with_ends(roles: Roles, source: int, target: int, options: ImportOptions) -> EdgeList:
    table, edges = roles.table, EdgeList(roles, source, target)
    roles.assign(source, "source")
    roles.assign(target, "target")
    lacking = f"c{source} IS NULL OR c{target} IS NULL"
    if options.as_is and 0 < (count := table.count(lacking)) < table.count():
        table.db.execute(f"DELETE FROM {table.source.kind} WHERE {lacking}")
        edges.notes.append(f"{count:,} rows that lack an end were left out.")
    otherwise = ", or pass --as-is to leave such rows out" if table.source.kind == "edges" else ""
    for column in edges.ends:
        table.check_ids(column, f"Fill it in or drop the row{otherwise}.")
    return edges


def _declare_konect(edges: EdgeList, form: str, counts: list[int]) -> None:
    """Its first line gives the kind of graph, and its second may count the nodes, from 1."""
    edges.directed, edges.bipartite = form != "sym", form == "bip"
    if not counts or max(counts) > MAX_DECLARED_NODES:
        return
    counts = counts if edges.bipartite else [max(counts)] * 2
    within = (
        f"regexp_full_match(c{end}, '[1-9][0-9]*') AND TRY_CAST(c{end} AS DOUBLE) <= ?"
        for end in edges.ends
    )
    if not edges.table.count(f"NOT ({' AND '.join(within)})", *counts):
        ids = np.concatenate([np.arange(1, n + 1) for n in counts[: 1 + edges.bipartite]])
        edges.declared = ids, np.arange(len(ids)) >= counts[0] if edges.bipartite else None


def _read_directions(edges: EdgeList) -> None:
    """From a column of arrows, or Gephi's `Type`."""
    table, kind = edges.table, edges.table.source.kind
    for column in edges.roles.free[:20]:
        has, any_way = (
            f"regexp_full_match(lower(c{column}), ?)",
            f"{FORWARD}|{BACKWARD}|{BOTH_WAYS}",
        )
        start = table.head(column)
        if 4 * sum(bool(re.fullmatch(any_way, cell.lower())) for cell in start) <= 3 * len(start):
            continue
        problem, hint = "VALUE is not a direction, like the others", "Correct it."
        table.refuse(column, f"NOT {has}", problem, hint, any_way)
        edges.roles.special[column] = "direction"
        source, target = (f"c{end}" for end in edges.ends)
        turned = f"{source} = {target}, {target} = {source}"
        table.db.execute(f"UPDATE {kind} SET {turned} WHERE {has}", [BACKWARD])
        both_ways = table.count(has, BOTH_WAYS)
        if both_ways == table.count():
            edges.directed = False
        elif both_ways or table.count(has, "directed"):
            edges.directed = True
        if both_ways and edges.directed and kind == "edges":
            reverse = f"* REPLACE ({target} AS {source}, {source} AS {target})"
            query = f"SELECT {reverse} FROM edges WHERE {has} AND {source} != {target}"
            table.db.execute(f"INSERT INTO edges {query}", [BOTH_WAYS])
            edges.notes.append(f"{both_ways:,} undirected edges among directed ones run both ways.")
        return


def _spread_dicts(table: CellTable) -> None:
    """networkx ends each line with a dict, whose keys become columns."""
    last = len(table.names) - 1
    cell, is_dict = f"c{last}", r"\{(['\"].*)?\}"
    if last < 2 or not all(re.fullmatch(is_dict, each) for each in table.head(last) or [""]):
        return
    problem, hint = "VALUE is not a dict like the others", "Correct it."
    table.refuse(last, f"NOT regexp_full_match({cell}, ?)", problem, hint, is_dict)
    found = table.rows(
        f"DISTINCT unnest(regexp_extract_all({cell}, ?, 1))", "", DICT_KEY + DICT_VALUE
    )
    keys = sorted(key for (key,) in found)
    check_limit(table.source.name, len(keys), "columns")
    check_limit(table.source.name, len(keys) * table.count(), "cells")
    db, kind = table.db, table.source.kind
    db.execute(f"ALTER TABLE {kind} RENAME {cell} TO dict")
    table.names.pop()
    for key in keys:
        column = table.add_column(key if not table.has(key) else f"{key}.{len(table.names) + 1}")
        pattern = DICT_KEY.replace("""([^'"]+)""", re.escape(key)) + DICT_VALUE
        value = " || ".join(f"regexp_extract(dict, $1, {group})" for group in (1, 2, 3))
        value = f"nullif(nullif(trim({value}), ''), 'None')"
        db.execute(f"UPDATE {kind} SET c{column} = {value}", [pattern])
