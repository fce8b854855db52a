"""A table in JSON or JSON lines, written again for the table reader."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from dhgnn_cli.data.readers.cells import cell, columns_of, frame
from dhgnn_cli.data.readers.opening import Content
from dhgnn_cli.data.validation import require

BLANK = re.compile(r"\s*")


def write_json_table(content: Content, out: Path) -> None:
    values = _values(content.text())
    first = next(values)
    if (second := next(values, None)) is not None:
        rows: Iterator[Any] = chain([first, second], values)
    else:
        rows = iter(_rows(first))
    first = next(rows, None)
    require(first, "it has no rows")
    checked = _of_one_kind(chain([first], rows), list if isinstance(first, list) else dict)
    if isinstance(first, list):
        write_csv(checked, out)
        return
    # Parquet, so that nothing is left to guess about the header or the separator.
    table = frame(columns_of(checked))
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.from_df(table).select("COLUMNS(*)::VARCHAR").write_parquet(str(out))


def write_csv(rows: Iterable[Iterable[Any]], out: Path) -> None:
    """With a byte order mark, so that --encoding, meant for another file, does not apply."""
    with out.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in rows)


def _values(text: str) -> Iterator[Any]:
    """One JSON value after another, whatever blanks lie between them."""
    decoder, place = json.JSONDecoder(), 0
    while (blank := BLANK.match(text, place)) and blank.end() < len(text):
        value, place = decoder.raw_decode(text, blank.end())
        require(value is not None, "a row is null")
        yield value


def _rows(document: Any) -> Iterable[Any]:
    """The rows of a single document, in each of the layouts of pandas' `to_json`."""
    if isinstance(document, list):
        return document
    if isinstance(rows := document.get("data"), list) and {"columns", "schema"} & document.keys():
        names = document.get("columns")
        return [dict(zip(names, row, strict=True)) for row in rows] if names else rows
    parts = list(document.values())
    require(parts, "it is empty")
    if len(parts) == 1 and isinstance(parts[0], list):
        return parts[0]
    if all(isinstance(part, list) for part in parts):
        require(len({len(part) for part in parts}) <= 1, "its lists are of different lengths")
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        # Row numbers tell which of the two levels is the rows.
        numbers = [str(row) for row in range(max(map(len, parts)))]
        if all(list(part) == numbers for part in parts):
            return [{name: part[row] for name, part in document.items()} for row in numbers]
        raise ValueError(
            "its objects within objects could be rows or columns; with pandas, write it by "
            "reset_index().to_json(orient='records')"
        )
    return [document]


def _of_one_kind(rows: Iterable[Any], kind: type) -> Iterator[Any]:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, kind):
            raise ValueError(f"row {number:,} is not {'a list' if kind is list else 'an object'}")
        yield row
