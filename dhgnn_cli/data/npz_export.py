"""A graph and its splits as one npz: plain arrays for other code, and what they leave out.

The keys that start with `dhgnn` hold the graph as its own file does. They are used only while a
checksum shows that nobody has changed the plain arrays.
"""

import json
import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data import graphfile
from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.link_splits import LinkSplit
from dhgnn_cli.data.splits import NodeSplit
from dhgnn_cli.data.validation import require
from dhgnn_cli.files import checksum, replacing

log = logging.getLogger(__name__)

HEADER = "dhgnn"
MASK_KEYS = ("train_masks", "val_masks", "test_masks")
# Sparse features are written densely, which any code reads, up to this many cells.
MAX_DENSE_CELLS = 1 << 27


def write_npz(graph: Graph, splits: Mapping[int, NodeSplit | LinkSplit], path: Path) -> None:
    header, own = graphfile.parts(replace(graph, sources=()))
    # Dense features are the one large array, and are not stored twice.
    own.pop("features", None)
    arrays = _plain(graph) | _split_arrays(graph, splits)
    arrays |= {f"{HEADER}.{key}": array for key, array in own.items()}
    arrays = {key: np.require(array, requirements="C") for key, array in arrays.items()}
    header["arrays"] = list(arrays)
    header["checksum"] = checksum(header, arrays.values())
    arrays[HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)


def restored(keys: Collection[str], read: Callable[[str], Any], name: str) -> Graph | None:
    """The graph that was exported. None for another npz, or one that was changed since."""
    if HEADER not in keys:
        return None
    header = json.loads(read(HEADER).tobytes())
    require(header["format"] <= graphfile.FORMAT, "it was exported by a newer release")
    arrays = {key: read(key) for key in keys if key != HEADER}
    listed, stated = header["arrays"], header.pop("checksum")
    plain = (np.require(arrays[key], requirements="C") for key in listed)
    if {*listed} != {*arrays} or stated != checksum(header, plain):
        log.info("%s has changed since its export, so only its plain arrays are read.", name)
        return None
    own = {key.partition(".")[2]: arrays[key] for key in arrays if key.startswith(f"{HEADER}.")}
    if "features.data" not in own:
        own["features"] = arrays.get("node_features", np.zeros((header["nodes"], 0), np.float32))
    graph = graphfile.assembled(name, None, header, own)
    require(graph.hash == header["hash"], "its arrays do not make the graph that it describes")
    return graph


def _plain(graph: Graph) -> dict[str, Any]:
    arrays: dict[str, Any] = {
        "num_nodes": np.array(graph.nodes),
        "directed": np.array(graph.directed),
        "edges": np.column_stack(graph.adjacency.nonzero()).astype(np.int64),
    }
    features = graph.features
    if sp.issparse(features) and np.prod(features.shape, dtype=float) > MAX_DENSE_CELLS:
        parts = ("data", "indices", "indptr", "shape")
        arrays |= {f"attr_{part}": np.array(getattr(features, part)) for part in parts}
    elif features.shape[1]:
        arrays["node_features"] = (
            features if isinstance(features, np.ndarray) else features.toarray()
        )
    if graph.labelled.any():
        arrays["node_labels"] = graph.labels
    if graph.class_names:
        arrays["class_names"] = np.array(graph.class_names, str)
    if graph.ids is not None:
        arrays["node_ids"] = np.array(graph.ids.tolist(), str)
    if table := graph.edge_table:
        arrays["edge_rows"] = table.ends.T.astype(np.int64)
        for role, column_name in table.roles().items():
            if column := table.column(column_name):
                arrays[f"edge_{role}"] = column.values
    return arrays


def _split_arrays(graph: Graph, splits: Mapping[int, NodeSplit | LinkSplit]) -> dict[str, Any]:
    arrays: dict[str, Any] = {"splits": np.array(list(splits), np.int64)}
    for row, (number, split) in enumerate(splits.items()):
        if isinstance(split, LinkSplit):
            for part, is_edge, pairs in link_parts(split):
                arrays[f"link_{number}_{part}{'' if is_edge else '_negatives'}"] = pairs.T.astype(
                    np.int64
                )
            for part, start in period_starts(graph, split).items():
                arrays[f"link_{number}_{part}_from"] = start.values.reshape(())
            continue
        for key, nodes in zip(MASK_KEYS, (split.train, split.val, split.test), strict=True):
            if key not in arrays:
                arrays[key] = np.zeros((len(splits), graph.nodes), bool)
            arrays[key][row, nodes] = True
    return arrays


def link_parts(split: LinkSplit) -> list[tuple[str, bool, np.ndarray]]:
    """The name of each part, whether its pairs are edges, and the pairs."""
    parts = [("train", True, split.train)]
    for name, held in (("val", split.val), ("test", split.test)):
        parts += [(name, True, held.edges), (name, False, held.non_edges)]
    return parts


def period_starts(graph: Graph, split: LinkSplit) -> dict[str, Column]:
    """For a split in time, the first moment of validation and of test, as a column of one row."""
    starts = {}
    times = graph.edge_table and graph.edge_table.column(graph.edge_table.time)
    for name, held in (("val", split.val), ("test", split.test)):
        if times and held.period:
            rows = held.period.during
            starts[name] = times.take(rows[[times.values[rows].argmin()]])
    return starts
