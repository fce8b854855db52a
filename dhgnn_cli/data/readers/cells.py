"""Python values as the text cells of a table, which the table reader then types as any other."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from dhgnn_cli.data.validation import require

if TYPE_CHECKING:
    import pandas as pd

MAX_ATTRIBUTES = 10_000
MAX_CELLS = 100_000_000
# networkx and pandas write these for a missing value.
GAPS = ("nan", "<NA>", "NaT")


def cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if hasattr(value, "tolist") and not str(getattr(value, "dtype", "")).startswith("datetime"):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, skipkeys=True, default=_plain)
    text = value.isoformat() if isinstance(value, date) else str(value)
    return None if text in GAPS else text


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def columns_of(records: Iterable[Mapping[Any, Any]]) -> dict[str, list[str | None]]:
    """A column for each key, in the order of first use."""
    columns: dict[Any, list[str | None]] = {}
    rows = 0
    for record in records:
        for key, value in record.items():
            column = columns.get(key)
            if column is None:
                require(len(columns) < MAX_ATTRIBUTES, f"it has over {MAX_ATTRIBUTES:,} attributes")
                column = columns[key] = []
            if len(column) < rows:
                column += [None] * (rows - len(column))
            column.append(cell(value))
        rows += 1
        if rows * len(columns) > MAX_CELLS:
            raise ValueError(f"it has over {MAX_CELLS:,} cells, which is the limit")
    for column in columns.values():
        column += [None] * (rows - len(column))
    return dict(zip(distinct(map(str, columns)), columns.values(), strict=True))


def distinct(names: Iterable[str]) -> list[str]:
    """Columns are named in any case, so `Label` after `label` becomes `Label.1`."""
    taken: dict[str, str] = {}
    for name in names:
        free, count = name, 0
        while free.strip().casefold() in taken:
            count += 1
            free = f"{name}.{count}"
        taken[free.strip().casefold()] = free
    return list(taken.values())


def frame(*parts: Mapping[str, Any]) -> "pd.DataFrame":
    """The columns of all parts, side by side. Lists stay Python's text and None."""
    import pandas as pd

    names = distinct(name for part in parts for name in part)
    columns = (column for part in parts for column in part.values())
    series = (pd.Series(c, dtype=object if isinstance(c, list) else None) for c in columns)
    return pd.DataFrame(dict(zip(names, series, strict=True)), copy=False)
