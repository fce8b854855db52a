"""Tables with a row per node or pair, as CSV or Parquet. Importing this loads no heavy library."""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from dhgnn_cli.errors import UserError
from dhgnn_cli.files import replacing

if TYPE_CHECKING:
    import numpy as np
    import pandas

log = logging.getLogger(__name__)

SUFFIXES = (".csv", ".parquet")
OUR_COLUMNS = (
    "id,prediction",
    "id,e0",
    "id,class,forward_1",
    "source,target,score,is_edge",
    "source,target,rank,score",
)
FORMULA_START = re.compile(r"\s*[=+\-@]")
# A signed number or a lone sign starts like a formula, but a spreadsheet does not run it.
HARMLESS = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[=+\-@]", re.ASCII)


def spreadsheet_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    if FORMULA_START.match(cell) and not HARMLESS.fullmatch(cell.strip(" ")):
        return f"'{cell}"
    return cell


def check_destination(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder.", f"Name a file, such as {path / 'nodes.csv'}.")
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(
            f"Cannot tell which format to write from the name {path.name}.",
            f"End it in {' or '.join(SUFFIXES)}.",
        )


def is_our_table(path: Path) -> bool:
    """Whether its columns start as those of `predict` or `homophily --out` do."""
    import duckdb

    with duckdb.connect() as connection:
        read = connection.read_parquet if path.suffix.lower() == ".parquet" else connection.read_csv
        try:
            return ",".join(read(str(path.absolute())).columns).startswith(OUR_COLUMNS)
        except duckdb.Error:
            return not path.stat().st_size


def frame(columns: "dict[str, np.ndarray]") -> "pandas.DataFrame":
    import pandas

    # pandas does not know NumPy's own text type.
    plain = {k: v.astype(object) if v.dtype.kind == "T" else v for k, v in columns.items()}
    return pandas.DataFrame(plain)


def write_columns(path: Path, columns: "dict[str, np.ndarray]") -> None:
    """Columns of equal length, in order. NaN is an empty cell in CSV and a null in Parquet.

    Of two names that differ only in case, the second gains `_1`.
    """
    import duckdb

    check_destination(path)
    as_csv = path.suffix.lower() == ".csv"
    # Sources are named by position, so that a user's text reaches the query only as a quoted alias.
    sources, fields = {}, []
    for position, (name, values) in enumerate(columns.items()):
        field = f"c{position}"
        if values.dtype.kind in "UOT":
            sources[field] = _defused(name, values) if as_csv else values.astype(object)
            field += "::VARCHAR"
        else:
            sources[field] = values
        alias = (spreadsheet_text(name) if as_csv else name).replace('"', '""')
        fields.append(f'{field} AS "{alias}"')
    with replacing(path.absolute()) as draft, duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        # Object columns are all text; without this DuckDB needs pandas to guess their type.
        connection.execute("SET pandas_analyze_sample = 0")
        connection.register("sources", sources)
        table = connection.sql(f"SELECT {', '.join(fields)} FROM sources")
        try:
            (table.write_csv if as_csv else table.write_parquet)(str(draft))
        except duckdb.IOException as error:
            raise OSError(f"Cannot write {path}: {error}") from error


def _defused(name: str, values: "np.ndarray") -> "np.ndarray":
    text = values.astype(object)
    # In a table of pairs, each id stands many times.
    if all(spreadsheet_text(cell) == cell for cell in set(text) if cell):
        return text
    safe = text.copy()
    safe[:] = [cell and spreadsheet_text(cell) for cell in text]
    log.info(
        f"A spreadsheet would run {(safe != text).sum():,} of the cells in '{name}' as formulas, so"
        " they now start with an apostrophe. A .parquet file keeps them as they are."
    )
    return safe
