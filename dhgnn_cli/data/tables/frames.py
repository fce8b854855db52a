"""A pandas, polars or Arrow table, in a form that DuckDB can scan."""

import json
from types import SimpleNamespace
from typing import Any

import numpy as np

from dhgnn_cli.data.tables.source import TableSource
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError


def scannable(frame: Any, source: TableSource) -> tuple[Any, list[str]]:
    """The table and the names of its columns. The user's own object is never changed."""
    if isinstance(frame, list | tuple | np.ndarray):
        frame = _from_rows(frame, source)
    if hasattr(frame, "iloc") and frame.ndim == 2:
        frame, names = _from_pandas(frame, source.kind)
    elif hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns"):
        names = list(getattr(frame, "column_names", None) or frame.columns)
        # Given a polars table itself, DuckDB would need pyarrow.
        frame = SimpleNamespace(__arrow_c_stream__=frame.__arrow_c_stream__)
    else:
        raise UserError(
            f"--{source.kind} is of the type {type(frame).__name__}.",
            "Give a path, or a pandas, polars or Arrow table.",
        )
    if not names:
        raise UserError(f"{source.name} has no columns.")
    return frame, [name.strip() for name in names]


def restore_index(table: CellTable, metadata: bytes) -> None:
    """In Parquet and Arrow, pandas stores an index as a last column, or only as a range."""
    match _stored_index(metadata):
        case [str(name)] if name in table.names and not name.startswith("__index_level"):
            table.index = table.names.index(name)
        case [{"kind": "range", "name": name, "start": int(start), "step": int(step)}] if (
            name is not None and not table.has(str(name))
        ):
            table.index = table.add_column(str(name))
            update = f"UPDATE {table.source.kind} SET c{table.index} = ? + ? * rowid"
            table.db.execute(update, [start, step])


def _stored_index(metadata: bytes) -> Any:
    try:
        return json.loads(metadata)["index_columns"]
    except (ValueError, KeyError, TypeError):
        return None


def _from_rows(rows: Any, source: TableSource) -> Any:
    import pandas as pd

    if any(np.ndim(np.asarray(row, object)) != 1 for row in rows[:1]):
        raise UserError(f"{source.name} is a list, but not one of rows.", "Give a table.")
    try:
        return pd.DataFrame(rows).rename(columns=lambda place: f"column{place + 1}")
    except (ValueError, TypeError) as error:
        raise UserError(f"{source.name} is no list of rows: {error}") from error


def _from_pandas(frame: Any, kind: str) -> tuple[Any, list[str]]:
    import pandas as pd

    index = frame.index
    # An unnamed index is left out only where it can be nothing but row numbers.
    counts = index.dtype.kind in "iu" and (
        kind != "nodes" or index.equals(pd.RangeIndex(len(index)))
    )
    levels = [] if counts and index.name is None else range(index.nlevels)
    names = [index.names[level] for level in levels] + list(frame.columns)
    columns = [pd.Series(index.get_level_values(level)) for level in levels]
    columns += [column.reset_index(drop=True) for _, column in frame.items()]
    if levels and names[0] is not None and names.count(names[0]) > 1:
        # `set_index(..., drop=False)` leaves the ids in both places.
        names, columns = names[1:], columns[1:]
    plain = pd.DataFrame({f"c{place}": _plain(column) for place, column in enumerate(columns)})
    return plain, ["" if name is None else str(name) for name in names]


def _plain(column: Any) -> Any:
    """DuckDB guesses a type for Python objects from a sample, so they become text here."""
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iufM" and dtype != np.float16:
        return column
    if isinstance(dtype, pd.StringDtype):
        return column
    known = column.notna().to_numpy()
    texts = np.full(len(column), None, object)
    texts[known] = [_text(value) for value in column.array[known]]
    return pd.Series(texts, dtype="string")


def _text(value: Any) -> str:
    if isinstance(value, np.ndarray | list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        words = (json.dumps(i, ensure_ascii=False) if isinstance(i, str) else str(i) for i in items)
        return f"[{', '.join(words)}]"
    return str(value)
