"""How columns become features, as a record that can be applied again to other values.

The record is {"version": 1, "columns": [...]}, with the columns in the order of their features.
"""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.features import Features, compact_features
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError, raise_together

VERSION = 1
MAX_DECIMALS = 6
KINDS = {"number": "numbers", "category": "text", "matrix": "a matrix"}

Entry = dict[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    values: Any
    """number: float64, NaN in gaps. category: indices into `categories`, or -1. matrix: itself."""
    categories: tuple[str, ...] = ()


def encode(columns: list[Column], nodes: int) -> tuple[Features, dict[str, Any]]:
    entries = [_fit(column) for column in columns]
    blocks = [_apply(entry, column) for entry, column in zip(entries, columns, strict=True)]
    return _join(blocks, nodes), {"version": VERSION, "columns": entries}


def without_values(encoding: dict[str, Any] | None) -> dict[str, Any] | None:
    """All that `reencode` needs of a trained encoding: nothing in it grows with the nodes."""
    if encoding is None:
        return None
    columns = [
        {key: value for key, value in entry.items() if key != "values"}
        for entry in encoding["columns"]
    ]
    return {**encoding, "columns": columns}


def reencode(graph: Graph, trained: dict[str, Any] | None) -> Features:
    """The features of `graph` as the `trained` encoding would have made them.

    A category that it never saw sets no indicator, and a column that it never saw is left out.
    """
    if trained is None and graph.encoding is None:
        return graph.features
    retrain = "Or train again."
    if trained is None or graph.encoding is None:
        raise UserError(
            f"Only one of '{graph.name}' and the graph that the model was trained on was imported "
            "from tables, so their features cannot be matched.",
            "Train again.",
        )
    if max(trained["version"], graph.encoding["version"]) > VERSION:
        raise UserError("The features were encoded by a newer dhgnn.", "Upgrade dhgnn.")
    if without_values(trained) == without_values(graph.encoding):
        return graph.features

    entries = graph.encoding["columns"]
    starts = np.cumsum([0, *map(_width, entries)])
    current = {_key(entry): index for index, entry in enumerate(entries)}
    features = graph.features
    features = features if isinstance(features, np.ndarray) else features.tocsc()
    blocks, errors = [], []
    for wanted in trained["columns"]:
        index = current.get(_key(wanted))
        if problem := _mismatch(wanted, None if index is None else entries[index]):
            errors.append(UserError(f"The model was trained with {problem}", retrain))
        elif index is not None:
            block = features[:, starts[index] : starts[index + 1]]
            blocks.append(_apply(wanted, _recover(entries[index], block)))
    raise_together(errors)
    return _join(blocks, graph.nodes)


def _key(entry: Entry) -> str:
    return str(entry["name"]).casefold()


def _mismatch(wanted: Entry, found: Entry | None) -> str:
    name = wanted["name"]
    if wanted["kind"] == "matrix":
        width = found["width"] if found and found["kind"] == "matrix" else 0
        if width == wanted["width"]:
            return ""
        return f"{wanted['width']} features from --features, and the graph now has {width}."
    insist = f" Import it with --categorical '{name}'." if wanted["kind"] == "category" else ""
    if found is None:
        return f"the column '{name}', which is now missing or ignored. Import a table that has it."
    if found["kind"] != wanted["kind"]:
        was, now = KINDS[wanted["kind"]], KINDS[found["kind"]]
        return f"{was} in the column '{name}', which now holds {now}.{insist}"
    if wanted["kind"] == "category" and set(wanted["categories"]).isdisjoint(found["categories"]):
        return f"other values in the column '{name}': not one is left. Spell them as before."
    return ""


def _width(entry: Entry) -> int:
    if entry["kind"] == "number":
        return 2 if entry["gaps"] else 1
    return len(entry["categories"]) if entry["kind"] == "category" else int(entry["width"])


def _fit(column: Column) -> Entry:
    entry: Entry = {"name": column.name, "kind": column.kind}
    if column.kind == "matrix":
        return entry | {"width": int(column.values.shape[1])}
    if column.kind == "category":
        return entry | {"categories": list(column.categories)}
    values = column.values
    known = values[~np.isnan(values)]
    constant = known.min() == known.max()
    entry |= {
        "mean": float(known[0] if constant else known.mean()),
        "scale": 1.0 if constant else float(known.std()) or 1.0,
        "gaps": len(known) < len(values),
    }
    # Features are float32. Rounding usually gives the table's numbers back from them exactly;
    # where it does not, the numbers are kept.
    restored = _unscale(entry, _apply(entry, column))
    for decimals in range(MAX_DECIMALS + 1):
        if np.array_equal(restored.round(decimals), values, equal_nan=True):
            return entry | {"decimals": decimals}
    return entry | {"values": base64.b64encode(values.astype("<f8").tobytes()).decode()}


def _apply(entry: Entry, column: Column) -> Any:
    values = column.values
    if entry["kind"] == "matrix":
        return values
    if entry["kind"] == "number":
        gaps = np.isnan(values)
        scaled = np.where(gaps, 0, (values - entry["mean"]) / entry["scale"])
        if np.abs(scaled).max() > np.finfo(np.float32).max:
            raise UserError(
                f"The column '{column.name}' is now far outside the range that was trained on.",
                "Correct it, or train again.",
            )
        return np.column_stack([scaled, gaps] if entry["gaps"] else [scaled]).astype(np.float32)
    index = {category: code for code, category in enumerate(entry["categories"])}
    codes = np.array([*(index.get(category, -1) for category in column.categories), -1])[values]
    rows = np.flatnonzero(codes >= 0)
    ones = np.ones(len(rows), np.float32)
    return sp.csr_array((ones, (rows, codes[rows])), shape=(len(codes), len(index)))


def _unscale(entry: Entry, block: np.ndarray) -> np.ndarray:
    values = block[:, 0].astype(np.float64) * entry["scale"] + entry["mean"]
    return np.where(block[:, 1] != 0, np.nan, values) if entry["gaps"] else values


def _recover(entry: Entry, block: Any) -> Column:
    """The inverse of `_apply`, for the graph that `entry` was fitted to."""
    name, kind = entry["name"], entry["kind"]
    if kind == "matrix":
        return Column(name, kind, block)
    if kind == "category":
        rows, indicators = block.nonzero()
        codes = np.full(block.shape[0], -1)
        codes[rows] = indicators
        return Column(name, kind, codes, tuple(entry["categories"]))
    if "values" in entry:
        return Column(name, kind, np.frombuffer(base64.b64decode(entry["values"]), "<f8"))
    dense = block.toarray() if sp.issparse(block) else block
    return Column(name, kind, _unscale(entry, dense).round(entry["decimals"]))


def _join(blocks: list[Any], nodes: int) -> Features:
    if not blocks:
        return np.zeros((nodes, 0), np.float32)
    if any(map(sp.issparse, blocks)):
        return compact_features(sp.hstack([sp.csr_array(block) for block in blocks], format="csr"))
    return compact_features(np.hstack(blocks))
