"""Dates and times, as seconds since 1970. Without an offset they are taken for UTC."""

import re

import numpy as np

from dhgnn_cli.data.tables.table import CellTable, present

MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
CLOCK = r"(,? \d\d?:\d\d.*)?"
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S %z")
ISO = r"[12]\d{3}(-\d\d?-\d\d?|/\d\d?/\d\d?)([T ]\d.*)?"
# What a column looks like, and its readings. Two readings are day first and month first.
SHAPES: dict[str, list[list[str]]] = {
    ISO: [[]],
    r"[12]\d{3}-(0\d|1[0-2])": [["%Y %m"]],
    rf"[12]\d{{3}}\.\d\d\.\d\d{CLOCK}": [["%Y %m %d"]],
    rf"(\d\d?\. ?\d\d?\. ?[12]\d{{3}}|\d\d\.\d\d\.\d\d){CLOCK}": [["%d %m %Y"]],
    rf"(\d\d?/\d\d?/(\d\d)?\d\d|\d\d?-\d\d?-\d{{4}}){CLOCK}": [["%d %m %Y"], ["%m %d %Y"]],
    rf"\d\d?\.?[- ]{MONTH}[- ,]+(\d\d)?\d\d{CLOCK}": [["%d %b %Y", "%d %B %Y"]],
    rf"{MONTH}\.? \d\d?,? \d{{4}}{CLOCK}": [["%b %d %Y", "%B %d %Y"]],
}


def read_dates(table: CellTable, column: int, otherwise: str) -> np.ndarray | None:
    """float64 with NaN for gaps, or None unless most cells are dates."""
    sample, filled = table.sample(column), present(column)
    for shape, readings in SHAPES.items():
        if 2 * sum(re.fullmatch(shape, cell) is not None for cell in sample) <= len(sample):
            continue
        day_first = table.source.dialect.day_first
        if len(readings) == 2 and day_first is not None:
            readings = [readings[0 if day_first else 1]]
        seconds = [_seconds(f"c{column}", shape, formats) for formats in readings]
        misses = [table.count(f"{filled} AND {each} IS NULL") for each in seconds]
        if 2 * min(misses) >= table.count(filled):
            continue
        best = seconds[misses.index(min(misses))]
        if min(misses):
            problem = "VALUE is not a date like the others"
            where = f"{filled} AND {best} IS NULL"
            table.refuse(column, where, problem, f"Correct it, or {otherwise}.")
        if misses == [0, 0]:
            problem = "VALUE could have the day or the month first"
            hint = "Pass --dates day-first or --dates month-first."
            table.refuse(column, " != ".join(seconds), problem, hint)
        return table.array(f"coalesce({best}, 'nan'::DOUBLE)")
    return None


def _seconds(cell: str, shape: str, formats: list[str]) -> str:
    """SQL, which is NULL for a cell that does not fit."""
    if formats:
        spaced = rf"regexp_replace({cell}, '^(\w+)\W+(\w+)(\W+(\d+),?)?', '\1 \2 \4')"
        # %Y would read 24 as the year 24, so %y comes first.
        dates = [form.replace("%Y", year) for year in ("%y", "%Y") for form in formats]
        listed = ", ".join(f"'{date}{clock}'" for date in dates for clock in CLOCKS)
        moment = f"try_strptime(trim({spaced}), [{listed}])"
    else:
        moment = f"TRY_CAST({cell} AS TIMESTAMPTZ)"
    return f"(CASE WHEN regexp_full_match({cell}, '{shape}') THEN epoch_us({moment}) / 1e6 END)"
