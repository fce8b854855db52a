"""What a run remembers of its data, in order to tell which other graphs it may predict on."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from dhgnn_cli.data import format1
from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.edges import EdgeSet, edge_list
from dhgnn_cli.data.features import plain_features
from dhgnn_cli.data.fetch import as_undirected
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.store import RunRecord, digest
from dhgnn_cli.tasks.base import Problem

Notes = dict[str, Any]

SAMPLED_EDGES = 64
# In another data folder, a graph is the run's own if it still has this share of those edges.
SHARED_EDGES = 0.5
# Numbers that grew or shrank this many times over are in another unit. Years to months is 12.
OTHER_UNIT = 8
FEWEST_LABELS = 1 / 3
SAMPLED_CATEGORIES = 1000
KINDS = {
    "number": "numbers",
    "time": "dates",
    "category": "categories",
    "text": "free text",
    "matrix": "vectors",
    "class": "a class",
    "multi": "several labels",
}


class Unfit(Exception):
    """The reason why a run cannot predict on a graph."""


def fingerprint(graph: Graph, problem: Problem) -> Notes:
    notes: Notes = {"directed": graph.directed, "encoding": format1.without_values(graph.encoding)}
    if not graph.imported:
        return notes
    seen = problem.graph
    edges = edge_list(seen.adjacency)
    places = np.random.default_rng(0).permutation(edges.shape[1])[:SAMPLED_EDGES]
    notes |= {"home": _home(graph), "edges": _ids(seen)[edges[:, places]].tolist()}
    notes["labels"] = [int(seen.labelled.sum()), seen.nodes]
    if seen.columns is not None:
        table = seen.edge_table or EdgeTable(edges[:, :0])
        notes["columns"] = list(map(_describe, seen.columns))
        notes["edge_columns"] = list(map(_describe, table.columns))
        notes["edge_roles"] = table.roles()
        for entry in notes["edge_columns"]:
            if entry["name"] == table.time:
                entry["size"] = 0  # A clock may run on without bound.
        if seen.labelled.any():
            notes["label"] = _describe(_label(seen))
    return notes


def is_same_data(graph: Graph, record: RunRecord, notes: Notes) -> bool:
    encoding = format1.without_values(graph.encoding)
    return graph.hash == record.data_hash and encoding == notes["encoding"]


def lacks_labels(graph: Graph, notes: Notes) -> bool:
    """Whether votes would hear far less than in training, both in all and per node."""
    (labels, nodes), now = notes.get("labels", (0, 1)), graph.labelled.sum()
    return bool(now < FEWEST_LABELS * labels * min(1, graph.nodes / nodes))


def oriented_as_trained(graph: Graph, record: RunRecord) -> Graph:
    if record.statistics["directed"]:
        return graph
    return graph.memo("undirected", lambda: as_undirected(graph))


def conformed(graph: Graph, record: RunRecord, notes: Notes) -> Graph:
    """The graph with the run's own columns, in its order. Raises a UserError if it does not fit."""
    if graph.name != record.dataset:
        raise UserError(f"Run {record.id} was trained on {record.dataset}, not {graph.name}.")
    graph = oriented_as_trained(graph, record)
    if is_same_data(graph, record, notes):
        return graph
    try:
        return _changed(graph, notes)
    except Unfit as reason:
        raise unfit(record, str(reason)) from None


def unfit(record: RunRecord, reason: str) -> UserError:
    return UserError(
        f"Run {record.id} cannot predict on this graph: {reason}.", "Run `dhgnn train` again."
    )


def _changed(graph: Graph, notes: Notes) -> Graph:
    if graph.directed != notes["directed"]:
        raise Unfit("it was trained on directed edges, and these are undirected (see --directed)")
    if not graph.imported or (notes["encoding"] is None and "columns" not in notes):
        raise Unfit("the data have changed, and nothing says what the features mean")
    if "home" in notes and notes["home"] != _home(graph) and not _shares_edges(graph, notes):
        raise Unfit("it was trained on another dataset of this name, whose edges this one lacks")
    _check_label(graph, notes)
    present = format1.columns(graph) if graph.columns is None else graph.columns
    if encoding := notes["encoding"]:
        columns = _matched(encoding["columns"], present, "column")
        features = format1.features(encoding, columns, graph.nodes)
        return replace(graph, features=features, encoding=encoding, columns=None, edge_table=None)
    columns, table = _matched(notes["columns"], present, "column"), graph.edge_table
    roles, had = notes["edge_roles"], table.columns if table else ()
    edge_columns = _matched(notes["edge_columns"], had, "edge column")
    return replace(
        graph,
        features=plain_features(columns, graph.nodes),
        encoding=None,
        columns=columns,
        edge_table=table and EdgeTable(table.ends, edge_columns, **roles),
    )


def _check_label(graph: Graph, notes: Notes) -> None:
    target = notes["target"]
    if target["kind"] == "pair" or not graph.labelled.any():
        return
    was, now = notes.get("label", {}).get("name"), graph.label_name
    if was and now and was.casefold() != now.casefold():
        raise Unfit(f"it predicts the column '{was}', and the label is now '{now}'")
    if target["kind"] != graph.label_kind:
        kinds = KINDS[target["kind"]], KINDS[graph.label_kind]
        raise Unfit("it predicts {}, and the label is now {}".format(*kinds))
    if "names" in target and set(target["names"]).isdisjoint(graph.class_names):
        raise Unfit("the label now has none of the classes that it predicts")
    if graph.label_kind == "number":
        _compare(notes["label"], _label(graph), f"the label '{now}'")


def _matched(wanted: list[Notes], present: tuple[Column, ...], noun: str) -> tuple[Column, ...]:
    """Every mismatch is named at once."""
    by_name, found, reasons = {column.name.casefold(): column for column in present}, [], []
    for entry in wanted:
        what = f"the {noun} '{entry['name']}'"
        try:
            if (column := by_name.get(entry["name"].casefold())) is None:
                raise Unfit(f"it was trained with {what}, which is now missing or ignored")
            _compare(entry, column, what)
            found.append(replace(column, name=entry["name"]))
        except Unfit as reason:
            reasons.append(str(reason))
    if reasons:
        raise Unfit("; ".join(reasons))
    return tuple(found)


def _compare(entry: Notes, column: Column, what: str) -> None:
    kind = entry["kind"]
    if column.kind != kind:
        flag = {"category": "--categorical", "text": "--text"}.get(kind)
        insist = f" (import it with {flag} '{entry['name']}')" if flag else ""
        raise Unfit(f"{what} held {KINDS[kind]}, and now holds {KINDS[column.kind]}{insist}")
    if kind == "matrix" and (width := column.values.shape[1]) != entry["width"]:
        raise Unfit(f"{what} had {entry['width']} numbers a row, and now has {width}")
    if kind == "category" and set(entry["categories"]).isdisjoint(column.categories):
        raise Unfit(f"not one of the values in {what} is left")
    if kind == "number":
        # Format 1 kept the mean and the deviation alone.
        measure = _typical_size if "size" in entry else _root_mean_square
        then = entry["size"] if "size" in entry else math.hypot(entry["mean"], entry["scale"])
        now = measure(column.values[~np.isnan(column.values)])
        if then and now and not 1 / OTHER_UNIT < now / then < OTHER_UNIT:
            raise Unfit(
                f"the scale of {what} has changed, as if to another unit: its numbers were about"
                f" {then:.3g}, and are now about {now:.3g}"
            )


def _describe(column: Column) -> Notes:
    entry: Notes = {"name": column.name, "kind": column.kind}
    if column.kind == "matrix":
        entry["width"] = int(column.values.shape[1])
    elif column.kind == "category":
        counts = np.bincount(column.values + 1, minlength=len(column.categories) + 1)[1:]
        common = np.argsort(-counts, kind="stable")[:SAMPLED_CATEGORIES]
        entry["categories"] = [column.categories[code] for code in common]
    elif column.kind == "number":
        entry["size"] = _typical_size(column.values)
    return entry


def _typical_size(values: np.ndarray) -> float:
    """The geometric mean of the non-zero sizes, which a few wild values hardly move."""
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.exp(np.log(sizes).mean())) if len(sizes) else 0.0


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.mean(values**2) ** 0.5) if len(values) else 0.0


def _label(graph: Graph) -> Column:
    values = graph.labels if graph.label_kind == "number" else np.empty(0)
    return Column(graph.label_name or "", "number", values)


def _home(graph: Graph) -> str | None:
    return digest(str(graph.path.resolve())) if graph.path else None


def _ids(graph: Graph) -> np.ndarray:
    return np.arange(graph.nodes).astype(str) if graph.ids is None else graph.ids


def _shares_edges(graph: Graph, notes: Notes) -> bool:
    ids, sides = _ids(graph), graph.sides
    ends = []
    for side, wanted in enumerate(notes["edges"]):
        among = np.arange(graph.nodes) if sides is None else np.flatnonzero(sides == side)
        places = dict(zip(ids[among].tolist(), among.tolist(), strict=True))
        ends.append([places.get(node, -1) for node in wanted])
    pairs = np.array(ends, np.int64)
    held = EdgeSet(graph.adjacency).holds(pairs[:, (pairs >= 0).all(axis=0)])
    return bool(held.sum() >= SHARED_EDGES * pairs.shape[1])
