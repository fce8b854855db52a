"""What kind of values a column holds, and those values."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from dhgnn_cli.data.columns import GAPS, Column
from dhgnn_cli.data.features import compact_features
from dhgnn_cli.data.tables.dates import read_dates
from dhgnn_cli.data.tables.limits import check_limit
from dhgnn_cli.data.tables.numbers import read_numbers, read_plain_numbers
from dhgnn_cli.data.tables.options import EDGE_PREFIX
from dhgnn_cli.data.tables.table import CellTable, present

# Text that hardly ever repeats, such as a name, tells a model nothing about other nodes.
MAX_DISTINCT_SHARE = 0.9
MIN_ROWS_TO_JUDGE = 20
MIN_WORDS_IN_TEXT = 3.5
# Fewer phrases than this, each used again and again, are categories however long they are.
MAX_STOCK_PHRASES = 100
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\s;|,\u3040-\u9fff]+")
REAL = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
GAP = r"[,;|]\s*|\s+"
VECTOR = re.compile(rf"[\[({{]?\s*{REAL}(({GAP}){REAL})*\s*[\])}}]?")
# 1,5 and 1 234 567,5 are single numbers.
ONE_NUMBER = re.compile(r"\(?[-+]?(\d+|\d{1,3}([\s,.]\d\d)*([\s,.]\d{3})+)([.,]\d+)?\)?")


def read_columns(
    table: CellTable, columns: Iterable[int], declared: Mapping[int, str]
) -> dict[int, Column | str]:
    """Each column's values, or why it is of no use. `declared` kinds are `category` or `text`."""
    columns = list(columns)
    plain = read_plain_numbers(table, sorted({*columns} - {*declared} - table.unnamed))
    found: dict[int, Column | str] = {}
    for column in columns:
        if column in plain:
            found[column] = Column(table.names[column], "number", plain[column])
        elif not table.count(f"c{column} IS NOT NULL"):
            found[column] = "empty"
        elif column in declared:
            found[column] = (_text if declared[column] == "text" else _category)(table, column)
        else:
            found[column] = "no name" if column in table.unnamed else _by_content(table, column)
    return found


def read_quantity(table: CellTable, column: int, otherwise: str) -> Column | None:
    """Numbers or dates, if that is what the column holds."""
    name = table.names[column]
    if (seconds := read_dates(table, column, otherwise)) is not None:
        return Column(name, "time", seconds)
    numbers = read_plain_numbers(table, [column]).get(column)
    if numbers is None:
        numbers = read_numbers(table, column, otherwise)
    return None if numbers is None else Column(name, "number", numbers)


def padded(column: Column, rows: int) -> Column:
    """With gaps for the nodes that come after a table's last row."""
    values = column.values
    if not (more := rows - values.shape[0]):
        return column
    if sp.issparse(values):
        values = values.copy()
        values.resize((rows, values.shape[1]))
    else:
        gaps = np.full((more, *values.shape[1:]), GAPS[column.kind], values.dtype)
        values = np.concatenate([values, gaps])
    return replace(column, values=compact_features(values) if column.kind == "matrix" else values)


def _by_content(table: CellTable, column: int) -> Column | str:
    sample = table.sample(column)
    prefix = EDGE_PREFIX if table.source.kind == "edges" else ""
    otherwise = f"pass --categorical or --ignore with '{prefix}{table.names[column]}'"
    vectors = [cell for cell in sample if VECTOR.fullmatch(cell)]
    if 2 * sum(not ONE_NUMBER.fullmatch(c) and _length(c) > 1 for c in vectors) > len(sample):
        lengths = np.bincount([_length(cell) for cell in vectors])
        # Numbers in lists of any length name things, as words do.
        if lengths.max() < 0.75 * len(vectors):
            return _text(table, column)
        return _vectors(table, column, int(lengths.argmax()), otherwise)
    if quantity := read_quantity(table, column, otherwise):
        return quantity
    ((filled, distinct),) = table.rows(f"count(c{column}), count(DISTINCT c{column})")
    if sample and distinct > min(MAX_STOCK_PHRASES, filled / 2):
        words = np.mean([len(WORD.findall(cell[:1000])) for cell in sample])
        lists = np.mean(
            [re.search(r"\w[;|] ?\w|^\[.+,.+\]$", c[:1000]) is not None for c in sample]
        )
        if words >= MIN_WORDS_IN_TEXT or lists > 0.25:
            return _text(table, column)
    if filled >= MIN_ROWS_TO_JUDGE and distinct > MAX_DISTINCT_SHARE * filled:
        return f"{distinct:,} different texts; --categorical or --text keeps it"
    return _category(table, column)


def _category(table: CellTable, column: int) -> Column:
    categories, codes = table.categories(column)
    # Every program spells these its own way, and the graph must not depend on which saved it.
    if [value.lower() for value in categories] in (["false", "true"], ["false"], ["true"]):
        categories = [value.capitalize() for value in categories]
    return Column(table.names[column], "category", codes, tuple(categories))


def _text(table: CellTable, column: int) -> Column:
    texts = table.array(f"coalesce(c{column}, '')").astype(np.dtypes.StringDType())
    return Column(table.names[column], "text", texts)


def _length(cell: str) -> int:
    return len(re.findall(REAL, cell))


def _vectors(table: CellTable, column: int, width: int, otherwise: str) -> Column:
    rows, filled = table.count(), f"{present(column)} AND c{column} != '[]'"
    check_limit(f"{table.source.name}, column '{table.names[column]}',", rows * width, "cells")
    bare = f"trim(c{column}, '[](){{}} ' || chr(10))"
    numbers = f"TRY_CAST(regexp_split_to_array({bare}, '{GAP}') AS FLOAT[])"
    finite = f"list_count({numbers}) = {width} AND isfinite(list_sum({numbers}))"
    table.refuse(
        column,
        f"{filled} AND NOT coalesce(len({numbers}) = {width} AND {finite}, false)",
        f"VALUE is not a list of {width:,} finite numbers, like the others",
        f"Correct it, or {otherwise}.",
    )
    query = f"SELECT unnest({numbers}) AS value FROM {table.source.kind} WHERE {filled}"
    matrix = np.zeros((rows, width), np.float32)
    flat = np.asarray(table.db.execute(query).fetchnumpy()["value"])
    matrix[table.array(f"coalesce({filled}, false)")] = flat.reshape(-1, width)
    return Column(table.names[column], "matrix", compact_features(matrix))
