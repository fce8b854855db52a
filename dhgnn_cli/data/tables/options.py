"""What the user says about an import."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dhgnn_cli.data.tables.source import DECIMAL_MARKS, SEPARATORS, Dialect
from dhgnn_cli.errors import UserError, raise_together

CHOICES = {
    "label_kind": ("class", "number", "multi"),
    "separator": tuple(SEPARATORS),
    "decimal": tuple(DECIMAL_MARKS),
    "dates": ("day-first", "month-first"),
}
SPLITTERS = ("split", "group", "node_time")
NODE_ROLES = ("id", "label", *SPLITTERS)
EDGE_ROLES = ("source", "target", "weight", "edge_type", "time")
EDGE_PREFIX = "edges:"
LISTS = ("unlabelled", "keep", "ignore", "categorical", "text")


def flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


@dataclass(frozen=True, eq=False)
class ImportOptions:
    """The flags of `dhgnn import`. A column is a name, or a number from 1."""

    edges: Any
    """A path, a pandas, polars or Arrow table, or a `Network`."""
    nodes: Any = None
    """A path or a table."""
    features: Any = None
    """A path, an array or a SciPy sparse matrix."""
    label: str | None = None
    label_kind: str | None = None
    unlabelled: Sequence[str] = ()
    keep: Sequence[str] = ()
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    text: Sequence[str] = ()
    text_model: str | None = None
    weight: str | None = None
    edge_type: str | None = None
    time: str | None = None
    split: str | None = None
    group: str | None = None
    node_time: str | None = None
    bipartite: bool = False
    directed: bool = False
    undirected: bool = False
    as_is: bool = False
    source: str | None = None
    target: str | None = None
    id: str | None = None
    edges_header: bool | None = None
    nodes_header: bool | None = None
    edges_skip: int | None = None
    nodes_skip: int | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    encoding: str = "utf-8"
    edges_encoding: str | None = None
    nodes_encoding: str | None = None
    comments: bool = True

    def __post_init__(self) -> None:
        given = vars(self)
        for key in ("edges", "nodes", "features"):
            if isinstance(given[key], str | os.PathLike):
                given[key] = Path(given[key])
        for key in (*NODE_ROLES, *EDGE_ROLES, *CHOICES, "text_model"):
            given[key] = None if given[key] is None else str(given[key])
        for key in LISTS:
            values = () if given[key] is None else given[key]
            single = isinstance(values, str) or not hasattr(values, "__iter__")
            given[key] = tuple(map(str, [values] if single else values))
        raise_together([*self._bad_values(), *self._clashes()])

    def dialect(self, kind: str) -> Dialect:
        return Dialect(
            header=getattr(self, f"{kind}_header", None),
            skip=getattr(self, f"{kind}_skip", None),
            separator=SEPARATORS.get(self.separator or ""),
            decimal=DECIMAL_MARKS.get(self.decimal or ""),
            day_first=None if self.dates is None else self.dates == "day-first",
            encoding=getattr(self, f"{kind}_encoding", None) or self.encoding,
            comments=self.comments,
        )

    def _bad_values(self) -> list[UserError]:
        errors = [
            UserError(f"{flag(key)}: '{value}' is unknown.", f"Use {', '.join(choices)}.")
            for key, choices in CHOICES.items()
            if (value := getattr(self, key)) not in (None, *choices)
        ]
        for key in ("edges_skip", "nodes_skip"):
            value = getattr(self, key)
            if value is not None and (not isinstance(value, int) or value < 0):
                errors.append(UserError(f"{flag(key)} is a number of lines, not {value!r}."))
        for key in ("encoding", "edges_encoding", "nodes_encoding"):
            value = getattr(self, key)
            try:
                "".encode(value if key == "encoding" else value or "utf-8")
            except (LookupError, TypeError, ValueError):
                errors.append(UserError(f"{flag(key)}: '{value}' is unknown.", "Try cp1252."))
        return errors

    def _clashes(self) -> list[UserError]:
        errors = []
        for keys in (SPLITTERS, ("directed", "undirected")):
            if len(used := [flag(key) for key in keys if getattr(self, key)]) > 1:
                errors.append(UserError(f"{' and '.join(used)} exclude each other.", "Pass one."))
        for key in (*SPLITTERS, "label_kind", "unlabelled"):
            if getattr(self, key) and not self.label:
                errors.append(UserError(f"{flag(key)} concerns the label.", "Pass --label COLUMN."))
        return errors
