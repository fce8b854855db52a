"""A whole graph as two tables, with what its file declares about it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dhgnn_cli.data.readers.cells import cell, columns_of, frame
from dhgnn_cli.data.validation import require
from dhgnn_cli.errors import UserError

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Attributes = Mapping[Any, Any]

# Attributes that can name the nodes.
NAMES = ("name", "label")
FRACTION = re.compile(r"-?\d*\.\d+(e[+-]?\d+)?", re.IGNORECASE)
# How networkx and igraph mark two sets: the attribute, and its values in the first and the second.
SIDE_MARKS = (("bipartite", "0", "1"), ("bipartite", "false", "true"), ("type", "false", "true"))


@dataclass(frozen=True, eq=False)
class Network:
    format: str
    edges: "pd.DataFrame"
    """`source`, `target`, then attributes. Repeats are kept."""
    nodes: "pd.DataFrame"
    """`id`, then attributes: every node, in the file's order."""
    directed: bool | None
    """None where the file does not say."""
    sides: np.ndarray | None = None
    """bool per node, true in the targets' set. Ids are then distinct only within a set."""
    notes: tuple[str, ...] = ()
    """What the reader decided, for the user."""
    other_ids: Mapping[str, Any] = field(default_factory=dict)
    """Further ways in which a node table may name the nodes, each with its description."""

    @property
    def bipartite(self) -> bool:
        return self.sides is not None

    def named_as(self, known: Collection[str]) -> "Network":
        """With whichever of the file's ways to name nodes has the most of these ids."""
        known = set(known)

        def found(ids: Any) -> int:
            return len(known.intersection(map(str, ids)))

        best = max(self.other_ids, key=lambda way: found(self.other_ids[way]), default=None)
        if best is None or found(self.other_ids[best]) <= found(self.nodes["id"]):
            return self
        note = f"The node table names the nodes by {best}."
        return replace(self._renamed(self.other_ids[best]), notes=(*self.notes, note))

    def _renamed(self, ids: Any) -> "Network":
        import pandas as pd

        old, new = self.nodes["id"].to_numpy(), frame({"id": ids})["id"]
        ends = {}
        for end, side in (("source", False), ("target", True)):
            own = slice(None) if self.sides is None else self.sides == side
            rows = pd.Index(old[own]).get_indexer(self.edges[end])
            ends[end] = new[own].take(rows).reset_index(drop=True)
        return replace(self, edges=self.edges.assign(**ends), nodes=self.nodes.assign(id=new))


def network_of(graph: "nx.Graph") -> Network:
    """A networkx graph of any class. Its nodes become ids as `str` writes them."""
    try:
        nodes = ((str(node), data) for node, data in graph.nodes(data=True))
        edges = ((str(u), str(v), data) for u, v, data in graph.edges(data=True))
        return assemble("networkx", nodes, edges, graph.is_directed())
    except ValueError as error:
        raise UserError(f"Cannot use the networkx graph: {error}.") from error


def assemble(
    format: str,
    nodes: Iterable[tuple[Any, Attributes]],
    edges: Iterable[tuple[Any, Any, Attributes]],
    directed: bool | Sequence[bool] | None,
    *,
    numbered: bool = False,
    sides: np.ndarray | None = None,
) -> Network:
    """`directed` may be given for each edge. `numbered` says that the ids are only the file's
    own numbering, so that a name or label that tells all nodes apart takes their place."""
    nodes, edges = list(nodes), list(edges)
    notes = []
    if directed is not None and not isinstance(directed, bool):
        both_ways = [edge for edge, one_way in zip(edges, directed, strict=True) if not one_way]
        directed = len(both_ways) < len(edges)
        if directed and both_ways:
            edges += [(v, u, data) for u, v, data in both_ways if u != v]
            notes.append(f"{len(both_ways):,} undirected edges among directed ones run both ways.")
    ids = [cell(node) for node, _ in nodes]
    require(None not in ids, "a node has no id")
    check_distinct(ids)
    ends = {"source": [cell(edge[0]) for edge in edges], "target": [cell(e[1]) for e in edges]}
    require(None not in ends["source"] and None not in ends["target"], "an edge lacks an end")
    listed = set(ids)
    missing = list(
        dict.fromkeys(end for side in ends.values() for end in side if end not in listed)
    )
    if missing and ids:
        require(len(missing) < len(ids), f"its edges name other nodes than it lists: {missing[0]}")
        notes.append(f"{len(missing):,} nodes occur only in edges, such as '{missing[0]}'.")
    ids += missing

    node_columns = columns_of([*(data for _, data in nodes), *({} for _ in missing)])
    names = _names(node_columns)
    own, other_ids = ids, {f"their {key}": values for key, values in names.items()}
    if numbered and names:
        own, other_ids["the file's own ids"] = next(iter(names.values())), ids
        name_of = dict(zip(ids, own, strict=True))
        ends = {end: [name_of[node] for node in side] for end, side in ends.items()}
    node_columns = {key: values for key, values in node_columns.items() if values not in (own, ids)}
    sides = _marked_sides(node_columns) if sides is None else sides
    if sides is not None:
        sides = _orient(ends, dict(zip(own, sides.tolist(), strict=True)), sides, directed)
    return Network(
        format,
        frame(ends, columns_of(data for _, _, data in edges)),
        frame({"id": own}, node_columns),
        directed,
        sides,
        tuple(notes),
        other_ids,
    )


def check_distinct(ids: Iterable[Any]) -> None:
    seen = set()
    for node in ids:
        if node in seen:
            raise ValueError(f"two nodes have the id '{node}'")
        seen.add(node)


def _names(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    found = {}
    for key in (key for wanted in NAMES for key in columns if key.casefold() == wanted):
        trimmed = {name.strip() for name in columns[key] if name} - {""}
        # Fractions that all differ are a label to predict, and no names.
        if len(trimmed) == len(columns[key]) and not all(map(FRACTION.fullmatch, trimmed)):
            found[key] = columns[key]
    return found


def _marked_sides(columns: dict[str, list[Any]]) -> np.ndarray | None:
    for key, first, second in SIDE_MARKS:
        marks = [str(mark).lower() for mark in columns.get(key, ())]
        if set(marks) == {first, second}:
            return np.array(marks) == second
    return None


def _orient(
    ends: dict[str, list[Any]], second: dict[Any, bool], sides: np.ndarray, directed: bool | None
) -> np.ndarray | None:
    """The targets' set, after undirected edges are turned to end in it. None if there is none."""
    starts, stops = ([second[node] for node in side] for side in ends.values())
    if any(start == stop for start, stop in zip(starts, stops, strict=True)):
        return None
    if directed is not False:
        return sides if all(stops) else ~sides if all(starts) else None
    source, target = ends.values()
    for row in np.flatnonzero(starts):
        source[row], target[row] = target[row], source[row]
    return sides
