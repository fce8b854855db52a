"""Which columns hold numbers, and whether they are written 1,234.5 or 1.234,5."""

from __future__ import annotations

import re
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from dhgnn_cli.data.tables.table import Table

# These are gaps only among numbers: among words, 'NA' is a word.
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", ".", "\\n")
MISSING_SQL = ", ".join(f"'{word}'" for word in MISSING)
GROUPING = " \u00a0\u202f'’"
INFINITE = r"(?i:[-+−]?(inf|infinity|∞))"
# A number in any dress, such as $5, 5 % or (5).
NUMERIC = rf"[-+−(<>~'$€£¥ ]*[.,]?\d[\d.,{GROUPING}]*([eE][-+]?\d+)?[%)$€£¥ ]*-?|{INFINITE}"
COLUMNS_PER_QUERY = 100
MARKS = {"point": ".", "comma": ","}


def looks_numeric(cell: str) -> bool:
    return re.fullmatch(NUMERIC, cell) is not None


def _pattern(mark: str) -> str:
    groups = GROUPING + ("," if mark == "." else ".")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{groups}]\d{{3}})+)"
    return rf"[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"


def read_plain_numbers(table: Table, columns: list[int]) -> dict[int, np.ndarray]:
    """Those of `columns` that hold only numbers such as -12.5, which need no closer look.

    Many columns share a query, because on a wide table each query is slow to plan.
    """
    semicolons = table.layout is not None and table.layout.separator == ";"
    stated = table.source.format.decimal if table.layout else "."
    mark = stated or ("," if semicolons else ".")
    plain = rf"-?(0|[1-9]\d{{0,30}})([{mark}]\d+)?([eE][-+]?\d\d?)?"
    test = f"bool_and(regexp_full_match(CELL, '{plain}'))"
    if mark == "," and not stated:
        # 1,250 could be a whole number, unless another value in its column rules that out.
        test += (
            r" AND (NOT bool_or(contains(CELL, ','))"
            r" OR NOT bool_and(regexp_full_match(CELL, '-?(\d+|[1-9]\d?\d?,\d{3})')))"
        )
    number = "coalesce(replace(CELL, ',', '.')::DOUBLE, 'nan'::DOUBLE) AS CELL"
    found: dict[int, np.ndarray] = {}
    for start in range(0, len(columns), COLUMNS_PER_QUERY):
        batch = columns[start : start + COLUMNS_PER_QUERY]
        (passed,) = table.rows(", ".join(test.replace("CELL", f"c{c}") for c in batch))
        if batch := list(compress(batch, passed)):
            select = ", ".join(number.replace("CELL", f"c{c}") for c in batch)
            # DuckDB keeps the order of rows in a query that only projects them.
            arrays = table.db.execute(f"SELECT {select} FROM {table.source.kind}").fetchnumpy()
            found |= {column: np.asarray(arrays[f"c{column}"]) for column in batch}
    return found


def read_numbers(table: Table, column: int, *, strict: bool = True) -> np.ndarray | None:
    """float64 with NaN for gaps, or None for text.

    A column of mostly numbers with a stray word is an error if `strict`, and text otherwise.
    """
    cell = f"c{column}"
    present = f"lower({cell}) NOT IN ({MISSING_SQL})"
    matches = f"regexp_full_match({cell}, ?)"
    ((filled, numeric, codes, points, commas),) = table.rows(
        f"count(*), count_if({matches}), count_if({matches}), "
        f"count_if(contains({cell}, '.')), count_if(contains({cell}, ','))",
        f"WHERE {present}",
        NUMERIC,
        r"0\d+",
    )
    # A leading zero marks a code, such as a postcode, that has no size.
    if not filled or 2 * numeric <= filled or (codes and not points and not commas):
        return None

    stated = table.source.format.decimal if table.layout else "."
    marks = [stated] if stated else [".", ","] if points or commas else ["."]
    fits = {mark: table.count(f"{present} AND {matches}", _pattern(mark)) for mark in marks}
    mark = max(marks, key=fits.__getitem__)
    otherwise = f"pass --categorical or --ignore with '{table.names[column]}'"
    if fits[mark] < filled:
        if not strict and numeric < filled:
            return None
        table.refuse(column, matches, "VALUE is infinite", "Correct it or empty it.", INFINITE)
        problem = "VALUE is not a plain number, in a column of numbers"
        where = f"{present} AND NOT {matches}"
        table.refuse(column, where, problem, f"Correct it, or {otherwise}.", _pattern(mark))
    semicolons = table.layout is not None and table.layout.separator == ";"
    if list(fits.values()) == [filled, filled] and (commas or semicolons):
        problem = "VALUE could have a decimal mark or a thousands separator"
        hint = "Pass --decimal point or --decimal comma."
        table.refuse(column, f"{present} AND {matches}", problem, hint, r".*[.,].*")

    digits = f"regexp_replace(replace({cell}, '−', '-'), '[^-+0-9eE{mark}]', '', 'g')"
    number = f"CASE WHEN {present} THEN TRY_CAST(replace({digits}, ',', '.') AS DOUBLE) END"
    values = table.array(f"coalesce({number}, 'nan'::DOUBLE)")
    # The squares of larger values, which the spread needs, would be infinite.
    if np.nanmax(np.abs(values)) > 1e150:
        table.refuse(
            column, f"abs({number}) > 1e150", "VALUE is infinite or too large", "Correct it."
        )
    return values
