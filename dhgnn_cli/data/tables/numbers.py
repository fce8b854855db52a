"""Which columns hold numbers, and whether they are written 1,234.5 or 1.234,5."""

import re
from collections import Counter
from itertools import compress

import numpy as np

from dhgnn_cli.data.tables.source import (
    CURRENCIES,
    GROUPING,
    INFINITE,
    MISSING,
    NUMERIC,
    looks_numeric,
)
from dhgnn_cli.data.tables.table import CellTable, present

COLUMNS_PER_QUERY = 100
CURRENCY = rf"(?:[A-Z]{{0,2}}[{CURRENCIES}]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)"
SUFFIX = rf"(?:{CURRENCY}|[%‰]|[A-Za-z°µ][A-Za-z/²³]{{0,9}})"
# Groups: a sign or bracket, a unit, the number, a unit, a closing bracket or a late minus.
DRESSED = (
    rf"^([-+−(]?) ?({CURRENCY}?)[{GROUPING}]?"
    rf"([-+−]?[.,]?\d(?:[\d.,{GROUPING}]*[\d.])?(?:[eE][-+]?\d+)?)[{GROUPING}]?({SUFFIX}?)([-)]?)$"
)
MEASURES = (
    rf"{CURRENCY}|(?i:%|[km]?g|lbs?|oz|[kcm]?m|mi|ft|m?s|sec|min|h|hrs?|m?l|[kmgt]i?b|k|bn|°[cf]"
    r"|(second|minute|hour|day|week|month|year)s?)"
)
IP_ADDRESS = r"((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)"
# Fewer odd cells than this are slips in a column of numbers, not a way of writing codes.
MAX_SLIP_SHARE = 0.05


def _pattern(mark: str) -> str:
    groups = GROUPING + ("," if mark == "." else ".")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{groups}]\d{{3}})+|[1-9]\d?([{groups}]\d\d)+[{groups}]\d{{3}})"
    return rf"[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"


def _semicolons(table: CellTable) -> bool:
    return table.layout is not None and table.layout.separator == ";"


def read_plain_numbers(table: CellTable, columns: list[int]) -> dict[int, np.ndarray]:
    """Those of `columns` that hold only numbers such as -12.5, which need no closer look.

    Many columns share a query, because on a wide table each query is slow to plan.
    """
    stated = table.source.dialect.decimal if table.layout else "."
    mark = stated or ("," if _semicolons(table) else ".")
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


def read_block(table: CellTable, columns: list[int]) -> np.ndarray | None:
    """float64 (rows, columns) with NaN for gaps, or None if a column holds anything else."""
    first = table.rows(", ".join(f"c{column}" for column in columns), "ORDER BY rowid LIMIT 5")
    if not all(_is_number_or_gap(cell or "") for row in first for cell in row):
        return None
    found = read_plain_numbers(table, columns)
    block = np.full((table.count(), len(columns)), np.nan)
    for place, column in enumerate(columns):
        numbers = found.pop(column, None)
        if numbers is None and not table.count(present(column)):
            continue
        if numbers is None:
            numbers = read_numbers(table, column, "empty it")
        if numbers is None:
            return None
        block[:, place] = numbers
    return block


def is_amount(cell: str) -> bool:
    """'<5' names a range."""
    return looks_numeric(cell) and cell[0] not in "<>"


def _is_number_or_gap(cell: str) -> bool:
    return looks_numeric(cell) or cell.casefold() in MISSING


def read_numbers(table: CellTable, column: int, otherwise: str) -> np.ndarray | None:
    """float64 with NaN for gaps, or None for text and codes.

    A stray word among numbers is an error, whose hint ends with `otherwise`.
    """
    sample = table.sample(column)
    parts = [found.groups() for cell in sample if (found := re.match(DRESSED, cell))]
    units = Counter(before + after for _, before, _, after, _ in parts if before or after)
    numeric = sum(map(is_amount, sample))
    measured = len(units) == 1 or all(re.fullmatch(MEASURES, unit) for unit in units)
    mostly = 2 * max(numeric, len(parts) * measured) > len(sample)
    if numeric and not mostly:
        # Few different numbers may still fill nearly all the rows.
        odd = table.count(f"{present(column)} AND NOT regexp_full_match(c{column}, ?)", NUMERIC)
        mostly = odd <= MAX_SLIP_SHARE * table.count(present(column))
    if not mostly or _are_codes(table, column):
        return None

    cell, filled = f"c{column}", present(column)
    hint = f"Correct it, or {otherwise}."
    if units and measured and (2 * units.total() > len(parts) or len(units) == 1):
        cell = _undressed(table, column, units, 2 * units.total() > len(parts), hint)
    elif any(opening == "(" or closing for opening, *_, closing in parts):
        cell = _undressed(table, column, Counter([""]), True, hint)
    matches = f"regexp_full_match({cell}, ?)"
    ((count, points, commas),) = table.rows(
        f"count(*), count_if(contains({cell}, '.')), count_if(contains({cell}, ','))",
        f"WHERE {filled}",
    )
    stated = table.source.dialect.decimal
    marks = [stated] if stated else [".", ","] if points or commas else ["."]
    fits = {mark: table.count(f"{filled} AND {matches}", _pattern(mark)) for mark in marks}
    mark = max(marks, key=fits.__getitem__)
    if fits[mark] < count:
        if 2 * table.count(f"{filled} AND regexp_matches(c{column}, '[0-9]')") <= count:
            return None
        table.refuse(column, matches, "VALUE is infinite", "Correct it or empty it.", INFINITE)
        problem = "VALUE is not a plain number, in a column of numbers"
        table.refuse(column, f"{filled} AND NOT {matches}", problem, hint, _pattern(mark))
    if list(fits.values()) == [count, count] and (commas or _semicolons(table)):
        problem = "VALUE could have a decimal mark or a thousands separator"
        hint = "Pass --decimal point or --decimal comma."
        table.refuse(column, f"{filled} AND {matches}", problem, hint, r".*[.,].*")

    digits = f"regexp_replace(replace({cell}, '−', '-'), '[^-+0-9eE{mark}]', '', 'g')"
    number = f"CASE WHEN {filled} THEN TRY_CAST(replace({digits}, ',', '.') AS DOUBLE) END"
    values = table.array(f"coalesce({number}, 'nan'::DOUBLE)")
    # The squares of larger values, which the spread needs, would be infinite.
    if np.nanmax(np.abs(values)) > 1e150:
        table.refuse(
            column, f"abs({number}) > 1e150", "VALUE is infinite or too large", "Correct it."
        )
    return values


def _are_codes(table: CellTable, column: int) -> bool:
    """Postcodes, versions and IP addresses are written in digits, but have no size."""
    matches = f"regexp_full_match(c{column}, ?)"
    ((count, digits, padded, addresses, versions, shortest, longest),) = table.rows(
        f"count(*), count_if({matches}), count_if({matches}), count_if({matches}), "
        f"count_if({matches} AND NOT {matches}), min(length(c{column})), max(length(c{column}))",
        f"WHERE {present(column)}",
        r"[^.,]+",
        r"0\d[\d ]*",
        IP_ADDRESS,
        r"\d+(\.\d+){2,}",
        _pattern(","),
    )
    slips = max(1, MAX_SLIP_SHARE * count)
    if padded and digits == count:
        return bool(padded > slips or shortest == longest > 2)
    return bool(2 * addresses > count or versions > slips or 2 * versions > count)


def _undressed(table: CellTable, column: int, units: Counter[str], usual: bool, hint: str) -> str:
    """SQL for a cell without the column's unit, in which (5) and 5- are -5."""
    cell, (unit, _) = f"c{column}", units.most_common(1)[0]
    money = re.fullmatch(CURRENCY, unit) is not None
    if not usual and not money:
        return cell

    def part(groups: str) -> str:
        pattern = DRESSED.replace("'", "''")
        return f"regexp_replace({cell}, '{pattern}', '{groups}')"

    dressed = f"{present(column)} AND {part('')} = ''"
    # A sum of money may lack its sign; 5 among percentages could be 5% or 500%.
    bare = "true" if money else f"regexp_full_match({cell}, '[0.,]+')"
    its = "rtrim(" + part(r"\2\4") + ", 's')"
    other = f"{dressed} AND {its} != rtrim(?, 's') AND NOT ({its} = '' AND {bare})"
    table.refuse(column, other, f"VALUE lacks the unit of the others, '{unit}'", hint, unit)
    signs, number = part(r"\1\5"), part(r"\3")
    return (
        f"CASE WHEN {signs} IN ('()', '-', '−') THEN '-' || {number} "
        f"WHEN {signs} IN ('', '+') THEN {number} ELSE {cell} END"
    )
