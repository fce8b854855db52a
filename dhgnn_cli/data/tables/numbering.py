"""From ids to positions: the node table's rows, the nodes that a file declares, then the rest."""

from dataclasses import dataclass

import numpy as np

from dhgnn_cli.data.tables.edgelist import EdgeList
from dhgnn_cli.data.tables.names import FILLER, side_of
from dhgnn_cli.data.tables.nodes import NodeList
from dhgnn_cli.data.tables.reading import trimmed
from dhgnn_cli.data.tables.source import id_space, plain_name
from dhgnn_cli.errors import UserError


@dataclass(frozen=True)
class Numbering:
    ids: np.ndarray
    ends: np.ndarray
    """int32 (2, rows). Where the edges have more columns, in the order of their rows."""
    sides: np.ndarray | None


def number_nodes(edges: EdgeList, nodes: NodeList | None, rows: int) -> Numbering:
    """Without a node table, `rows` nodes are numbered from 0.

    With two sets of nodes a key is `s` or `t` and then the id. Otherwise it is the id.
    """
    db = edges.table.db
    marks = ("'s' || ", "'t' || ") if edges.bipartite else ("", "")
    source, target = (f"{mark}c{end}" for mark, end in zip(marks, edges.ends, strict=True))
    linked = f"SELECT {source} AS key FROM edges UNION SELECT {target} FROM edges"
    _declare(edges, linked)
    if nodes is None:
        db.execute("CREATE TABLE listed AS SELECT range::VARCHAR AS key FROM range(?)", [rows])
    elif nodes.own:
        db.execute(f"CREATE TABLE listed AS SELECT {nodes.id_sql} AS key FROM nodes ORDER BY rowid")
    else:
        db.execute("CREATE TABLE listed AS SELECT key FROM declared ORDER BY rowid")
    if edges.bipartite and (nodes is None or nodes.own):
        _give_sides(edges, nodes, f"{linked} UNION SELECT key FROM declared")
    db.execute(
        """INSERT INTO listed SELECT key FROM declared ANTI JOIN listed USING (key)
        ORDER BY declared.rowid"""
    )
    # Shorter ids first puts whole numbers in their own order, whatever the order of the edges.
    order = f"{'key[1], ' if edges.bipartite else ''}length(key), key"
    unlisted = f"SELECT key FROM ({linked}) ANTI JOIN listed USING (key)"
    db.execute(f"INSERT INTO listed {unlisted} ORDER BY {order}")
    line = ", edges.rowid::INTEGER AS line" if len(edges.table.names) > 2 else ""
    found = db.execute(
        f"""SELECT tails.rowid::INTEGER AS source, heads.rowid::INTEGER AS target{line} FROM edges
        JOIN listed tails ON tails.key = {source} JOIN listed heads ON heads.key = {target}"""
    ).fetchnumpy()
    ends = np.stack([np.asarray(found.pop(end)) for end in ("source", "target")])
    if line:
        ends = ends[:, np.argsort(found["line"], kind="stable")]
    select = "key[2:] AS id, key[1] = 't' AS side" if edges.bipartite else "key AS id"
    found = db.execute(f"SELECT {select} FROM listed ORDER BY rowid").fetchnumpy()
    sides = np.asarray(found["side"]) if edges.bipartite else None
    return Numbering(np.asarray(found["id"]).astype(np.dtypes.StringDType()), ends, sides)


def _declare(edges: EdgeList, linked: str) -> None:
    db = edges.table.db
    db.execute("CREATE TABLE declared (key VARCHAR)")
    if edges.declared is None:
        return
    import pandas as pd

    ids, sides = edges.declared
    key, told = trimmed("id::VARCHAR"), sides is not None
    db.register("frame", pd.DataFrame({"id": ids, "side": sides if told else False}))
    if edges.bipartite and not told:
        # The flag makes two sets of a file's one: a node that is only a target joins the targets.
        only_target = f"'t' || {key} IN ({linked}) AND 's' || {key} NOT IN ({linked})"
        query = f"SELECT {key} AS id, {only_target} AS side, row_number() OVER () AS n FROM frame"
        db.execute(
            f"INSERT INTO declared SELECT if(side, 't', 's') || id FROM ({query}) ORDER BY n"
        )
    else:
        mark = "if(side, 't', 's') || " if told else ""
        db.execute(f"INSERT INTO declared SELECT {mark}{key} FROM frame")
    db.unregister("frame")
    twice = "SELECT key FROM declared GROUP BY key HAVING count(*) > 1 OR key IS NULL LIMIT 1"
    for (node,) in db.execute(twice).fetchall():
        raise UserError(
            f"{edges.table.source.name} has an empty id, or two that differ only in spaces "
            f"or accents: {node[edges.bipartite :] if node else ''!r}.",
            "Give each node its own id.",
        )


def _give_sides(edges: EdgeList, nodes: NodeList | None, members: str) -> None:
    """Each listed id joins the set that has it. If both have some, the table describes one set."""
    db = edges.table.db
    db.execute(f"CREATE TABLE members AS {members}")
    source, target = (f"'{mark}' || key IN (FROM members)" for mark in "st")
    ((rows, sources, targets, both),) = db.execute(
        f"""SELECT count(*), count_if(s), count_if(t), count_if(s AND t)
        FROM (SELECT {source} AS s, {target} AS t FROM listed)"""
    ).fetchall()
    if not both:
        # A node without edges joins the targets only if all the others do.
        side = f"NOT ({source})" if targets and not sources else target
        db.execute(f"UPDATE listed SET key = if({side}, 't', 's') || key")
        return
    query = "SELECT count_if(key[1] = 's'), count_if(key[1] = 't') FROM members"
    (sizes,) = db.execute(query).fetchall()
    whole = [rows == found == size for found, size in zip((sources, targets), sizes, strict=True)]
    names = [edges.table.names[end] for end in edges.ends]
    named = _named_side(nodes.id_name, names) if nodes else None
    if named is None and sum(whole) != 1:
        raise UserError(
            f"{nodes.table.source.name if nodes else '--features'} could describe the sources or "
            "the targets, because the two sets have ids in common.",
            "Give the node table a column of ids named 'source' or 'target', and pass it as --id.",
        )
    described = whole.index(True) if named is None else named
    db.execute("UPDATE listed SET key = ? || key", ["st"[described]])
    edges.notes.append(f"The rows of nodes describe the set in the column '{names[described]}'.")


def _named_side(name: str, ends: list[str]) -> int | None:
    def kind(name: str) -> str:
        return id_space(name) or FILLER.sub("", plain_name(name))

    kinds = list(map(kind, ends))
    return kinds.index(kind(name)) if kind(name) and kind(name) in kinds else side_of(name)
