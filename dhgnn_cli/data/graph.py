"""The graph that every command works on."""

import hashlib
import json
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column, EdgeTable, only_rows, swapped
from dhgnn_cli.data.features import Features, plain_features

LabelKind = Literal["class", "number", "multi"]
T = TypeVar("T")

UNLABELLED = -1
_BUILDING = threading.RLock()


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes, edges and labels. `load` and the `from_…` functions make one."""

    name: str
    features: Features
    """(nodes, features), float32: as a file gave them, or `plain_features` of `columns`."""
    adjacency: sp.csr_array
    """Row = source, every value 1, as `adjacency_from_edges` builds it."""
    labels: np.ndarray
    """By `label_kind`. `class`: int64 indices into `class_names`, or UNLABELLED. `number`: float64,
    or NaN. `multi`: int8 (nodes, class_names) of 0 and 1, or a row of UNLABELLED."""
    class_names: tuple[str, ...]
    directed: bool = True
    """If false, `adjacency` holds both directions of every edge."""
    masks: np.ndarray | None = None
    """The graph's own splits: bool (splits, 3, nodes) for training, validation and test."""
    metric: str = "accuracy"
    """The node task's headline metric."""
    ids: np.ndarray | None = None
    """The user's node ids as text, distinct within a side. Without them an id is a position."""
    encoding: dict[str, Any] | None = None
    """Only in a graph file of format 1, which holds no columns: how they became `features`."""
    label_kind: LabelKind = "class"
    label_name: str | None = None
    columns: tuple[Column, ...] | None = None
    """An imported graph's node columns, which each run encodes. None: `features` are the inputs."""
    edge_table: EdgeTable | None = None
    """None where the edges have neither columns nor repeats."""
    groups: np.ndarray | None = None
    """int64 per node, from 0. A split keeps a group in one part."""
    node_time: np.ndarray | None = None
    """float64 per node, NaN where unknown. A split tests on later nodes than it trains on."""
    sides: np.ndarray | None = None
    """bool per node, where two sets of nodes were declared: true in the targets' set."""
    path: Path | None = None
    """The file that it was loaded from."""
    sources: tuple[str, ...] = ()
    """The user's files that it was imported from, which no command may write over."""

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Graph '{self.name}': {self.nodes:,} nodes, {self.edges:,} {kind} edges>"

    def __getstate__(self) -> dict[str, Any]:
        """A worker is sent the graph, not what was derived from it."""
        return {key: value for key, value in vars(self).items() if key != "_derived"}

    @property
    def nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def edges(self) -> int:
        """An undirected edge counts once."""
        if self.directed:
            return int(self.adjacency.nnz)
        return int(self.adjacency.nnz + np.count_nonzero(self.adjacency.diagonal())) // 2

    @property
    def imported(self) -> bool:
        return self.columns is not None or self.encoding is not None

    @property
    def labelled(self) -> np.ndarray:
        """bool per node."""
        if self.label_kind == "number":
            return ~np.isnan(self.labels)
        return self.labels.reshape(self.nodes, -1)[:, 0] != UNLABELLED

    def ids_of(self, nodes: np.ndarray) -> np.ndarray:
        return nodes if self.ids is None else self.ids[nodes]

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def memo(self, key: Hashable, build: Callable[[], T]) -> T:
        """`build()`, computed once for all splits. It must not read the labels."""
        if key not in self._derived:
            # Splits that run on threads wait for the first to build it.
            with _BUILDING:
                if key not in self._derived:
                    self._derived[key] = build()
        return self._derived[key]

    @cached_property
    def links(self) -> "Graph":
        """The adjacency alone. Graphs that differ in a column share it, and so its `memo`."""
        blank = np.empty((self.nodes, 0), np.float32), np.full(self.nodes, UNLABELLED)
        return Graph(self.name, blank[0], self.adjacency, blank[1], (), directed=self.directed)

    @cached_property
    def wiring(self) -> "Graph":
        """Like `links`, with the edge table. Graphs that differ in their nodes' cells share it."""
        return replace(self.links, edge_table=self.edge_table)

    def _sharing_links(self, **changes: Any) -> "Graph":
        graph = replace(self, **changes)
        vars(graph)["links"] = self.links
        if graph.edge_table is self.edge_table:
            vars(graph)["wiring"] = self.wiring
        return graph

    def with_edge_column(self, column: Column) -> "Graph":
        assert self.edge_table is not None
        return self._sharing_links(edge_table=self.edge_table.with_column(column))

    def with_labels_of(self, nodes: np.ndarray) -> "Graph":
        """The graph in which only these nodes are labelled."""
        labels = np.full_like(self.labels, np.nan if self.label_kind == "number" else UNLABELLED)
        labels[nodes] = self.labels[nodes]
        return self.with_labels(labels)

    def with_labels(self, labels: np.ndarray) -> "Graph":
        """It shares this one's `memo`."""
        graph = self._sharing_links(labels=labels, masks=None)
        vars(graph)["_derived"] = self._derived
        return graph

    @property
    def node_columns(self) -> tuple[Column, ...]:
        """Features that came as they are count as one column."""
        if self.columns is not None:
            return self.columns
        return (Column("features", "matrix", self.features),) if self.features.shape[1] else ()

    def with_column(self, column: Column) -> "Graph":
        """In place of the one of its name among `node_columns`."""
        if self.columns is None:
            return self._sharing_links(features=column.values)
        columns = swapped(self.columns, column)
        return self._sharing_links(columns=columns, features=plain_features(columns, self.nodes))

    def among(self, nodes: np.ndarray) -> "Graph":
        """These sorted nodes alone, numbered anew, with the edges between them."""
        if table := self.edge_table:
            table = table.take(np.flatnonzero(np.isin(table.ends, nodes).all(axis=0)))
            table = replace(table, ends=nodes.searchsorted(table.ends).astype(np.int32))
        per_node = ("features", "labels", "ids", "groups", "node_time", "sides")
        return replace(
            self,
            adjacency=self.adjacency[nodes][:, nodes].sorted_indices(),
            masks=None,
            columns=self.columns and tuple(column.take(nodes) for column in self.columns),
            edge_table=table,
            **{key: own[nodes] for key in per_node if (own := getattr(self, key)) is not None},
        )

    def only_edges(self, rows: np.ndarray) -> "Graph":
        """With these rows of the edge table alone."""
        assert self.edge_table is not None
        table = self.edge_table.take(rows)
        source, target = table.ends
        adjacency = adjacency_from_edges(source, target, self.nodes, undirected=not self.directed)
        return replace(self, adjacency=adjacency, edge_table=table)

    def only_nodes(self, kept: np.ndarray) -> "Graph":
        """The other nodes keep their places, but lose their edges, cells and labels."""
        adjacency = only_rows(only_rows(self.adjacency, kept).T.tocsr(), kept).T.tocsr()
        table, columns = self.edge_table, self.columns
        if columns is None:
            features = only_rows(self.features, kept)
        else:
            columns = tuple(column.only(kept) for column in columns)
            features = plain_features(columns, self.nodes)
        return replace(
            self.with_labels_of(np.flatnonzero(kept)),
            features=features,
            adjacency=adjacency,
            columns=columns,
            edge_table=table and table.take(np.flatnonzero(kept[table.ends].all(axis=0))),
            node_time=None if self.node_time is None else np.where(kept, self.node_time, np.nan),
        )

    @cached_property
    def hash(self) -> str:
        """Of everything that a result depends on, so not of the graph's name or ids."""
        arrays = [self.adjacency.indptr, self.adjacency.indices, self.labels]
        arrays += [np.array([self.directed, self.features.shape[1], len(self.class_names)])]
        arrays += [] if self.masks is None else [self.masks]
        if self.columns is None:
            arrays = [*Column("", "matrix", self.features).arrays().values(), *arrays]
        described, more = self.tables()
        if described or more:
            # Without any of these, the hash is what format 1 stored.
            names = json.dumps([described, list(more)]).encode()
            arrays += [np.frombuffer(names, np.uint8), *more.values()]
        return hash_arrays(*arrays)

    def tables(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The parts that only some graphs have: JSON that describes them, and their arrays."""
        described: dict[str, Any] = {}
        arrays = {name: getattr(self, name) for name in ("groups", "node_time", "sides")}
        if self.label_name is not None or self.label_kind != "class":
            described["label"] = {"label_kind": self.label_kind, "label_name": self.label_name}
        owned = {"columns": self.columns}
        if table := self.edge_table:
            described["edge_roles"], arrays["edge_ends"] = table.roles(), table.ends
            owned["edge_columns"] = table.columns
        for owner, columns in owned.items():
            if columns is not None:
                described[owner] = [column.header() for column in columns]
            for place, column in enumerate(columns or ()):
                arrays |= {f"{owner}.{place}.{k}": v for k, v in column.arrays().items()}
        return described, {name: array for name, array in arrays.items() if array is not None}

    def statistics(self) -> dict[str, Any]:
        """The paper's Table 1. Edge homophily is None without an edge between nodes of a class."""
        agree = np.empty(0)
        if self.label_kind == "class":
            source = np.repeat(self.labels, np.diff(self.adjacency.indptr))
            target = self.labels[self.adjacency.indices]
            agree = (source == target)[(source != UNLABELLED) & (target != UNLABELLED)]
        return {
            "nodes": self.nodes,
            "edges": self.edges,
            "features": int(self.features.shape[1]),
            "classes": len(self.class_names),
            "edge_homophily": float(agree.mean()) if len(agree) else None,
            "directed": self.directed,
        }


def hash_arrays(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        # SciPy chooses the width of its indices; a hash must not depend on that choice.
        dtype = np.int64 if array.dtype.kind in "iu" and array.itemsize > 1 else array.dtype
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array, dtype=dtype).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:16]


def adjacency_from_edges(
    source: np.ndarray, target: np.ndarray, nodes: int, *, undirected: bool = False
) -> sp.csr_array:
    """Sorted columns, no repeated edge, every value 1."""
    if undirected:
        source, target = np.concatenate([source, target]), np.concatenate([target, source])
    ends = (source.astype(np.int32, copy=False), target.astype(np.int32, copy=False))
    adjacency = sp.csr_array((np.ones(len(source), np.float32), ends), shape=(nodes, nodes))
    adjacency.data[:] = 1
    return adjacency
