"""A graph and its splits as tables under the user's ids, with the flags that import them again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.features import joined
from dhgnn_cli.data.graph import Graph, hash_arrays
from dhgnn_cli.data.link_splits import LinkSplit
from dhgnn_cli.data.npz_export import link_parts, period_starts
from dhgnn_cli.data.readers.cells import distinct
from dhgnn_cli.data.splits import NodeSplit
from dhgnn_cli.errors import UserError
from dhgnn_cli.export import write_columns
from dhgnn_cli.files import replacing

PARTS = ("train", "val", "test")
ROLE_FLAGS = {"weight": "--weight", "type": "--edge-type", "time": "--time"}
KIND_FLAGS = {"category": "--categorical", "text": "--text"}


@dataclass
class ExportedFile:
    name: str
    content: Any = field(default_factory=dict)
    """Columns by name, or a matrix."""
    flag: str | None = None
    """That which gives the file to `import`."""
    more_flags: list[str] = field(default_factory=list)

    def add(self, name: str, cells: np.ndarray, flag: str | None = None) -> str:
        name = distinct([*self.content, name])[-1]
        self.content[name] = cells
        self.more_flags += [flag, name] if flag else []
        return name

    def write(self, folder: Path) -> None:
        if isinstance(self.content, dict):
            return write_columns(folder / self.name, self.content)
        with replacing(folder / self.name) as draft, draft.open("wb") as file:
            (sp.save_npz if sp.issparse(self.content) else np.save)(file, self.content)


def exported_files(
    graph: Graph, splits: Mapping[int, NodeSplit | LinkSplit], suffix: str
) -> list[ExportedFile]:
    ids = (np.arange(graph.nodes).astype(str) if graph.ids is None else graph.ids).astype(object)
    id_name, rows = _listed_nodes(graph, ids)
    node_splits, link_splits = ExportedFile(f"node_splits{suffix}"), []
    periods = []
    for number, split in splits.items():
        if isinstance(split, LinkSplit):
            link_splits += [(number, *part) for part in link_parts(split)]
            starts = period_starts(graph, split).items()
            periods += [(number, part, _cells(start)[0]) for part, start in starts]
        else:
            node_splits.content.setdefault(id_name, ids)
            node_splits.add(f"split_{number}", _parts(graph, (split.train, split.val, split.test)))
    # `import` takes one split.
    only = node_splits.content[f"split_{min(splits)}"] if len(node_splits.content) == 2 else None
    files = [
        _edges(graph, ids, f"edges{suffix}"),
        _nodes(graph, ids, id_name, only, f"nodes{suffix}"),
    ]
    if node_splits.content:
        files.append(node_splits)
    for file in files[1:]:
        file.content = {name: cells[rows] for name, cells in file.content.items()}
    if link_splits:
        files.append(_links(link_splits, ids, f"link_splits{suffix}"))
    if periods:
        columns = zip(
            ("split", "part", "from"), map(np.array, zip(*periods, strict=True)), strict=True
        )
        files.append(ExportedFile(f"link_periods{suffix}", dict(columns)))
    blocks = [c.values for c in graph.columns or () if c.kind == "matrix"]
    matrix = graph.features if graph.columns is None else joined(blocks, graph.nodes)
    if matrix.shape[1]:
        name = "features.npz" if sp.issparse(matrix) else "features.npy"
        files.append(ExportedFile(name, matrix[rows], "--features"))
    return files


def _listed_nodes(graph: Graph, ids: np.ndarray) -> tuple[str, np.ndarray]:
    """The name of the column of ids, and the nodes that have a row.

    Where two sets share ids, a node table describes one of them, and its column says which.
    """
    if graph.sides is None or len(set(ids)) == graph.nodes:
        return "id", np.arange(graph.nodes)
    kept = graph.sides == graph.sides[0]
    if _cells_hash(graph.only_nodes(kept)) != _cells_hash(graph):
        raise UserError(
            f"The two sets of nodes of {graph.name} share ids, so one table cannot describe both.",
            "End --out in .npz.",
        )
    return "target" if graph.sides[0] else "source", np.flatnonzero(kept)


def _cells_hash(graph: Graph) -> str:
    columns = graph.columns or (Column("", "matrix", graph.features),)
    return hash_arrays(graph.labels, *(a for column in columns for a in column.arrays().values()))


def _edges(graph: Graph, ids: np.ndarray, name: str) -> ExportedFile:
    table = graph.edge_table
    once = graph.adjacency if graph.directed else sp.triu(graph.adjacency)
    ends = table.ends if table else np.array(once.nonzero())
    flags = ["--directed" if graph.directed else "--undirected"]
    if graph.sides is not None:
        ends = np.where(graph.sides[ends[0]], ends[::-1], ends)
        flags.append("--bipartite")
    file = ExportedFile(name, {"source": ids[ends[0]], "target": ids[ends[1]]}, "--edges", flags)
    roles = {column: ROLE_FLAGS[role] for role, column in table.roles().items()} if table else {}
    for column in table.columns if table else ():
        file.add(column.name, _cells(column), roles.get(column.name, KIND_FLAGS.get(column.kind)))
    return file


def _nodes(
    graph: Graph, ids: np.ndarray, id_name: str, split: np.ndarray | None, name: str
) -> ExportedFile:
    file = ExportedFile(name, flag="--nodes")
    file.add(id_name, ids, "--id")
    for column in graph.columns or ():
        if column.kind != "matrix":
            file.add(column.name, _cells(column), KIND_FLAGS.get(column.kind))
    if not graph.labelled.any():
        return file
    label = file.add(graph.label_name or "label", _label_cells(graph), "--label")
    file.more_flags += ["--label-kind", graph.label_kind]
    if split is None and graph.masks is not None and len(graph.masks) == 1:
        split = _parts(graph, graph.masks[0])
    if split is not None:
        file.add("split", split, "--split")
    elif graph.groups is not None:
        file.add("group", graph.groups, "--group")
    elif graph.node_time is not None:
        file.add("node_time", graph.node_time, "--node-time")
    # The classes are taken as they are spelled, even `unknown`.
    file.more_flags += ["--categorical", label] if graph.label_kind == "class" else []
    return file


def _links(
    parts: list[tuple[int, str, bool, np.ndarray]], ids: np.ndarray, name: str
) -> ExportedFile:
    numbers, names, is_edge, pairs = zip(*parts, strict=True)
    sizes, (source, target) = [part.shape[1] for part in pairs], np.hstack(pairs)
    columns = {
        "split": np.repeat(numbers, sizes),
        "part": np.repeat(np.array(names, object), sizes),
        "source": ids[source],
        "target": ids[target],
        "is_edge": np.repeat(is_edge, sizes),
    }
    return ExportedFile(name, columns)


def _parts(graph: Graph, members: Any) -> np.ndarray:
    cells = np.full(graph.nodes, "", object)
    for part, nodes in zip(PARTS, members, strict=True):
        cells[nodes] = part
    return cells


def _label_cells(graph: Graph) -> np.ndarray:
    if graph.label_kind == "number":
        return graph.labels
    names = np.array([*graph.class_names, ""], object)
    if graph.label_kind == "class":
        return names[graph.labels]
    lists = (json.dumps(names[:-1][row == 1].tolist(), ensure_ascii=False) for row in graph.labels)
    return np.where(graph.labelled, np.array(list(lists), object), "")


def _cells(column: Column) -> np.ndarray:
    values = column.values
    if column.kind == "category":
        return np.array([*column.categories, ""], object)[values]
    if column.kind == "time":
        moments = np.round(values * 1e6).astype("datetime64[us]")
        unit: Any = "us" if np.nansum(values % 1) else "s"
        return np.where(np.isnan(values), "", np.datetime_as_string(moments, unit))
    if column.kind == "matrix":
        rows = values.toarray() if sp.issparse(values) else values
        return np.array([json.dumps(row) for row in rows.tolist()], object)
    return values
