"""What `import` understood, as plain JSON, so that a misread shows at once."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.tables.edges import EdgeTable
from dhgnn_cli.data.tables.layout import SEPARATORS
from dhgnn_cli.data.tables.nodes import lookalikes
from dhgnn_cli.data.tables.numbers import MISSING
from dhgnn_cli.data.tables.table import Table

EXAMPLES = 5


@dataclass
class Roles:
    """Of the node table's columns, by index."""

    id: int | None = None
    label: int | None = None
    split: int | None = None
    categorical: set[int] = field(default_factory=set)
    ignored: dict[int, str] = field(default_factory=dict)
    """Each with its reason."""

    @property
    def special(self) -> list[int]:
        return [column for column in (self.id, self.label, self.split) if column is not None]


def summarise(
    graph: Graph,
    edges: EdgeTable,
    edge_rows: int,
    nodes: Table | None,
    roles: Roles,
    unlisted: np.ndarray,
) -> dict[str, Any]:
    adjacency, labels = graph.adjacency, graph.labels
    linked = np.diff(adjacency.indptr) > 0
    linked[adjacency.indices] = True
    sizes = np.bincount(labels[labels != UNLABELLED], minlength=len(graph.class_names))
    split = None
    if graph.masks is not None:
        split = dict(zip(("train", "val", "test"), graph.masks[0].sum(1).tolist(), strict=True))
    columns = _columns(graph, edges, nodes, roles)
    return {
        "dataset": graph.name,
        **graph.statistics(),
        "structural_features": graph.features.shape[1] == 0,
        "metric": graph.metric,
        "class_sizes": dict(zip(graph.class_names, sizes.tolist(), strict=True)),
        "unlabelled": int(np.count_nonzero(labels == UNLABELLED)),
        "split": split,
        "duplicate_edges": edge_rows - graph.edges,
        "self_loops": int(np.count_nonzero(adjacency.diagonal())),
        "isolated_nodes": int(np.count_nonzero(~linked)),
        "missing_ids": len(unlisted),
        "missing_id_examples": unlisted[:EXAMPLES].tolist(),
        "files": {table.source.kind: _file(table) for table in (edges.table, nodes) if table},
        "columns": columns,
        "notes": _notes(graph, columns),
    }


def _file(table: Table) -> dict[str, Any]:
    layout = table.layout
    words = {mark: word for word, mark in SEPARATORS.items()}
    return {
        "path": str(table.source.path),
        "format": f"{words[layout.separator]}-separated" if layout else "Parquet",
        "header": table.header,
        "first_line": layout.first.line if layout else None,
        "comments": table.comments,
    }


def _columns(
    graph: Graph, edges: EdgeTable, nodes: Table | None, roles: Roles
) -> list[dict[str, str]]:
    ends = {edges.source: "source", edges.target: "target"}
    rows = [
        ("edges", name, ends.get(index, "ignored"), "" if index in ends else "edges hold no values")
        for index, name in enumerate(edges.table.names)
    ]
    entries = {entry["name"]: entry for entry in (graph.encoding or {})["columns"]}
    special = {roles.id: "id", roles.label: "label", roles.split: "split"}
    for index, name in enumerate(nodes.names if nodes else []):
        if index in special:
            rows.append(("nodes", name, special[index], ""))
        elif index in roles.ignored:
            rows.append(("nodes", name, "ignored", roles.ignored[index]))
        else:
            rows.append(("nodes", name, entries[name]["kind"], _describe(entries[name])))
    rows += [
        ("features", "all", "matrix", f"{entry['width']:,} features, as given")
        for entry in entries.values()
        if entry["kind"] == "matrix"
    ]
    return [dict(zip(("file", "name", "role", "detail"), row, strict=True)) for row in rows]


def _describe(entry: dict[str, Any]) -> str:
    if entry["kind"] == "category":
        examples = ", ".join(repr(value[:20]) for value in entry["categories"][:3])
        return f"{len(entry['categories']):,} values, such as {examples}"
    gaps = ", with gaps" if entry["gaps"] else ""
    return f"mean {entry['mean']:.6g}, scale {entry['scale']:.6g}{gaps}"


def _notes(graph: Graph, columns: list[dict[str, str]]) -> list[str]:
    notes = []
    if graph.features.shape[1] == 0:
        notes.append("No features: training computes structural ones from the edges it may see.")
    if not graph.class_names:
        notes.append("No labels: use --task link, or import again with --nodes and --label.")
    if alike := lookalikes(graph.class_names):
        notes.append(f"These are separate classes, though spelled alike: {', '.join(alike)}.")
    for entry in (graph.encoding or {})["columns"]:
        if alike := lookalikes(entry.get("categories", ())):
            examples = ", ".join(map(repr, sorted(alike, key=str.casefold)[:EXAMPLES]))
            notes.append(f"'{entry['name']}' has separate values spelled alike: {examples}.")
    for name in graph.class_names:
        if name.casefold() in (*MISSING, "-1"):
            notes.append(f"'{name}' is a class. Only an empty label means 'predict this one'.")
    for column in columns:
        name = column["name"].casefold()
        if name in ("label", "split") and column["role"] in ("number", "category"):
            notes.append(f"'{column['name']}' is a feature. If it is the {name}, pass --{name}.")
    return notes
