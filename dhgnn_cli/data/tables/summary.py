"""What `import` understood, as plain JSON, so that a misread shows at once."""

from pathlib import Path
from typing import Any

import numpy as np

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.leaks import leak_notes
from dhgnn_cli.data.tables.options import ImportOptions
from dhgnn_cli.data.tables.roles import Roles
from dhgnn_cli.data.tables.source import MISSING, lookalikes
from dhgnn_cli.data.tables.table import CellTable

EXAMPLES = 5
MAX_COMPARED = 20_000


def summarise(
    graph: Graph,
    options: ImportOptions,
    tables: list[Roles],
    unlisted: np.ndarray,
    notes: list[str],
) -> dict[str, Any]:
    adjacency, known = graph.adjacency, graph.labels[graph.labelled]
    linked = np.diff(adjacency.indptr) > 0
    linked[adjacency.indices] = True
    sizes = []
    if graph.class_names:
        count = len(graph.class_names)
        sizes = (known.sum(0) if known.ndim == 2 else np.bincount(known, minlength=count)).tolist()
    split = None
    if graph.masks is not None:
        split = dict(zip(("train", "val", "test"), graph.masks[0].sum(1).tolist(), strict=True))
    files = {roles.table.source.kind: _file(roles.table) for roles in tables if roles.table.path}
    if isinstance(options.features, Path):
        files["features"] = _file_entry(options.features, "a matrix")
    columns = _columns(graph, tables)
    return {
        "dataset": graph.name,
        **graph.statistics(),
        "structural_features": not graph.columns,
        "label": graph.label_name,
        "label_kind": graph.label_kind if graph.label_name else None,
        "metric": graph.metric,
        "class_sizes": dict(zip(graph.class_names, sizes, strict=True)),
        "unlabelled": graph.nodes - len(known),
        "split": split,
        "sides": None if graph.sides is None else np.bincount(graph.sides).tolist(),
        "duplicate_edges": graph.edge_table.ends.shape[1] - graph.edges if graph.edge_table else 0,
        "self_loops": int(np.count_nonzero(adjacency.diagonal())),
        "isolated_nodes": int(np.count_nonzero(~linked)),
        "missing_ids": len(unlisted),
        "missing_id_examples": unlisted[:EXAMPLES].tolist(),
        "files": files,
        "columns": columns,
        "notes": notes + _notes(graph, columns) + leak_notes(graph),
    }


def _file_entry(path: Path, format: str) -> dict[str, Any]:
    about = {"path": str(path.absolute()), "format": format}
    return about | {"header": False, "first_line": None, "comments": 0}


def _file(table: CellTable) -> dict[str, Any]:
    return _file_entry(table.path or Path(), table.format) | {
        "header": table.header,
        "first_line": table.layout.first.line if table.layout else None,
        "comments": table.comments,
    }


def _columns(graph: Graph, tables: list[Roles]) -> list[dict[str, str]]:
    rows = []
    for roles in tables:
        for index, name in enumerate(roles.table.names):
            role, detail = roles.special.get(index, "ignored"), roles.ignored.get(index, "")
            if column := roles.values.get(index):
                role, detail = roles.special.get(index, column.kind), describe_column(column)
            rows.append((roles.table.source.kind, name, role, _defined(graph, role) or detail))
    from_tables = sum(len(r.values) for r in tables if r.table.source.kind == "nodes")
    for column in (graph.columns or ())[from_tables:]:
        name = "all" if column.name == "--features" else column.name
        rows.append(("features", name, column.kind, describe_column(column)))
    return [dict(zip(("file", "name", "role", "detail"), row, strict=True)) for row in rows]


def _defined(graph: Graph, role: str) -> str:
    """What the column that has this role made of the graph."""
    if role == "group" and graph.groups is not None:
        return f"{graph.groups.max() + 1:,} groups, each kept in one part of a split"
    if role == "node time":
        return "splits train on older nodes and test on newer"
    if role != "label":
        return ""
    known, count = graph.labels[graph.labelled], len(graph.class_names)
    if graph.label_kind == "number":
        return f"a number, from {known.min():.6g} to {known.max():.6g}"
    if graph.label_kind == "multi":
        return f"several of {count:,} labels, {known.sum() / len(known):.1f} for a node on average"
    return f"one of {count:,} classes"


def describe_column(column: Column) -> str:
    values = column.values
    if column.kind == "category":
        examples = ", ".join(repr(value[:20]) for value in column.categories[:3])
        return f"{len(column.categories):,} values, such as {examples}"
    if column.kind == "text":
        return f"free text, {np.strings.str_len(values).mean():,.0f} characters on average"
    if column.kind == "matrix":
        return f"{values.shape[1]:,} features, as given"
    known = values[~np.isnan(values)]
    gaps = ", with gaps" if len(known) < len(values) else ""
    if column.kind == "time":
        first, last = (np.datetime64(int(end // 86400), "D") for end in (known.min(), known.max()))
        return f"from {first} to {last}{gaps}"
    return f"from {known.min():.6g} to {known.max():.6g}, mean {known.mean():.6g}{gaps}"


def _notes(graph: Graph, columns: list[dict[str, str]]) -> list[str]:
    notes = []
    if not graph.columns:
        notes.append("No features: training computes structural ones from the edges it may see.")
    if not graph.label_name:
        notes.append("No labels: use --task link, or import again with --nodes and --label.")
    texts = {"The label": graph.class_names}
    if graph.ids is not None and graph.sides is None and graph.nodes <= MAX_COMPARED:
        texts["The column of ids"] = tuple(graph.ids.tolist())
    for column in (*(graph.columns or ()), *(graph.edge_table.columns if graph.edge_table else ())):
        texts[f"'{column.name}'"] = column.categories[:MAX_COMPARED]
    for what, values in texts.items():
        if examples := ", ".join(map(repr, lookalikes(values)[:EXAMPLES])):
            notes.append(f"{what} has separate values spelled alike: {examples}.")
    for name in graph.class_names:
        if name.casefold() in (*MISSING, "-1"):
            notes.append(f"'{name}' is a class. If it means 'predict this one', pass --unlabelled.")
    for entry in columns:
        name = entry["name"].casefold()
        feature = entry["file"] == "nodes" and entry["role"] in ("number", "category")
        if feature and name in ("label", "split"):
            notes.append(f"'{entry['name']}' is a feature. If it is the {name}, pass --{name}.")
    return notes
