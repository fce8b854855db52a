"""A user's columns as they were read: typed, and not yet encoded for any model."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

Kind = Literal["number", "time", "category", "text", "matrix"]

GAPS: dict[str, Any] = {"number": np.nan, "time": np.nan, "category": -1, "text": "", "matrix": 0}
TEXTS_PER_LINE = 1 << 16


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: Any
    """A row per node or edge, with the kind's entry in GAPS for an empty cell.

    `number`: float64. `time`: float64 seconds since 1970, UTC. `category`: indices into
    `categories`. `text`: StringDType. `matrix`: float32 (rows, width), dense or a CSR array.
    """
    categories: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "Column":
        return replace(self, values=self.values[rows])

    def only(self, kept: np.ndarray) -> "Column":
        """With a gap in each row where `kept` is false."""
        return replace(self, values=only_rows(self.values, kept, GAPS[self.kind]))

    def arrays(self) -> dict[str, np.ndarray]:
        """The values as arrays of plain numbers, for hashing and storing."""
        if self.kind == "text":
            return {"values": pack_texts(self.values)}
        if sp.issparse(self.values):
            return {part: getattr(self.values, part) for part in ("indptr", "indices", "data")}
        return {"values": self.values}

    def header(self) -> dict[str, Any]:
        """All but the values, as JSON."""
        described = {"name": self.name, "kind": self.kind, "categories": list(self.categories)}
        return described | {"shape": [int(size) for size in self.values.shape]}


@dataclass(frozen=True, eq=False)
class EdgeTable:
    """The rows of an edge list, repeats included. An undirected edge's rows run either way."""

    ends: np.ndarray
    """int32 (2, rows): source and target."""
    columns: tuple[Column, ...] = ()
    weight: str | None = None
    """The name of the `number` column that holds an edge's strength. It may be signed."""
    type: str | None = None
    """The name of the `category` column that holds an edge's kind."""
    time: str | None = None
    """The name of the `time` or `number` column that orders the edges."""

    def column(self, name: str | None) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    def take(self, rows: np.ndarray) -> "EdgeTable":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, ends=self.ends[:, rows], columns=columns)

    def with_column(self, column: Column) -> "EdgeTable":
        return replace(self, columns=swapped(self.columns, column))

    def roles(self) -> dict[str, str | None]:
        return {"weight": self.weight, "type": self.type, "time": self.time}


def swapped(columns: tuple[Column, ...], column: Column) -> tuple[Column, ...]:
    """With `column` in place of the one of its name."""
    return tuple(column if own.name == column.name else own for own in columns)


def only_rows(values: Any, kept: np.ndarray, gap: Any = 0) -> Any:
    if sp.issparse(values):
        values = sp.csr_array(sp.diags_array(kept.astype(np.float32)) @ values)
        values.eliminate_zeros()
        values.sort_indices()
        return values
    values = values.copy()
    values[~kept] = gap
    return values


def pack_texts(texts: np.ndarray) -> np.ndarray:
    """Lines of JSON: any text survives, and one long text does not widen the others."""
    packed = bytearray()
    for part in _lines(len(texts)):
        line = json.dumps(texts[part].tolist(), ensure_ascii=False, separators=(",", ":"))
        packed += line.encode() + b"\n"
    return np.frombuffer(packed, np.uint8)


def unpack_texts(packed: np.ndarray, count: int) -> np.ndarray:
    texts = np.empty(count, np.dtypes.StringDType())
    for part, line in zip(_lines(count), packed.tobytes().splitlines(), strict=True):
        texts[part] = json.loads(line)
    return texts


def _lines(count: int) -> Iterator[slice]:
    return (slice(start, start + TEXTS_PER_LINE) for start in range(0, count, TEXTS_PER_LINE))
