"""The encoding that release 0.1 kept in place of a graph's columns, and with its weights.

It is {"version": 1, "columns": [...]}: a `plain_entry` per column, in the order of the features.
"""

import base64
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.features import Entry, Features, joined, plain_block
from dhgnn_cli.data.graph import Graph

Encoding = dict[str, Any]


def without_values(encoding: Encoding | None) -> Encoding | None:
    """All that a run needs of it: nothing in this grows with the nodes."""
    if encoding is None:
        return None
    entries = [{key: e[key] for key in e if key != "values"} for e in encoding["columns"]]
    return {**encoding, "columns": entries}


def features(encoding: Encoding, columns: tuple[Column, ...], nodes: int) -> Features:
    return joined(list(map(plain_block, encoding["columns"], columns)), nodes)


def columns(graph: Graph) -> tuple[Column, ...]:
    """Taken back out of the features."""
    entries, x = (graph.encoding or {})["columns"], graph.features
    x, starts = x if isinstance(x, np.ndarray) else x.tocsc(), np.cumsum([0, *map(_width, entries)])
    return tuple(_recover(e, x[:, starts[i] : starts[i + 1]]) for i, e in enumerate(entries))


def _width(entry: Entry) -> int:
    if entry["kind"] == "number":
        return 2 if entry["gaps"] else 1
    return len(entry["categories"]) if entry["kind"] == "category" else int(entry["width"])


def _recover(entry: Entry, block: Any) -> Column:
    name, kind = entry["name"], entry["kind"]
    if kind == "matrix":
        return Column(name, kind, block)
    if kind == "category":
        rows, indicators = block.nonzero()
        codes = np.full(block.shape[0], -1)
        codes[rows] = indicators
        return Column(name, kind, codes, tuple(entry["categories"]))
    # Features are float32. Where no rounding gave the table's numbers back, they were kept.
    if "values" in entry:
        return Column(name, kind, np.frombuffer(base64.b64decode(entry["values"]), "<f8"))
    block = block.toarray() if sp.issparse(block) else block
    values = (block[:, 0].astype(float) * entry["scale"] + entry["mean"]).round(entry["decimals"])
    return Column(
        name, kind, np.where(block[:, 1] != 0, np.nan, values) if entry["gaps"] else values
    )
