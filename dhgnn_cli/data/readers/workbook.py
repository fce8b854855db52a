"""A sheet of an xlsx workbook, written as CSV. openpyxl streams it, and parses with defusedxml."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl

from dhgnn_cli.data.readers.cells import MAX_CELLS
from dhgnn_cli.data.readers.opening import Content, check_members, too_large
from dhgnn_cli.data.readers.records import write_csv
from dhgnn_cli.data.validation import require
from dhgnn_cli.errors import UserError

log = logging.getLogger(__name__)

EXCEL_ROWS = 1 << 20
SHEET_NAMES = {
    "edges": r"\b(edge|link|arcs?\b|relation|connection)",
    "nodes": r"\b(node|vertex|vertices|element)",
}
NOTES = re.compile(r"read ?me|notes?|info(rmation)?|about|legend|cover|instructions|description")


def write_sheet(content: Content, out: Path, kind: str, limit: int) -> None:
    with zipfile.ZipFile(content.stream) as archive:
        check_members(content.path, archive)
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(content.path, limit, "xlsx")
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                content.stream, read_only=True, data_only=True, keep_links=False
            )
            rows = list(_rows(_sheet(content.path, book, kind)))
    except (UserError, MemoryError):
        raise
    except Exception as error:
        # openpyxl has no error of its own for a damaged part: it fails wherever it stands.
        raise ValueError(str(error.__cause__ or error)) from error
    # A cell may point to a long text that the workbook holds only once.
    if sum(len(value) for row in rows for value in row if isinstance(value, str)) > limit:
        raise too_large(content.path, limit, "xlsx")
    width = max(map(len, rows))
    require(width * len(rows) <= MAX_CELLS, f"it has over {MAX_CELLS:,} cells, which is the limit")
    # A table need not begin in column A.
    left = min(next(n for n, value in enumerate(row) if value is not None) for row in rows if row)
    write_csv((row and (row + [None] * (width - len(row)))[left:] for row in rows), out)


def _sheet(path: Path, book: Any, kind: str) -> Any:
    filled = [sheet for sheet in book.worksheets if any(_rows(sheet))]
    filled = [sheet for sheet in filled if sheet.sheet_state == "visible"] or filled
    require(filled, "it is empty")
    titles = {sheet: sheet.title.strip().lower() for sheet in filled}
    exact = [sheet for sheet in filled if titles[sheet] == kind]
    named = [sheet for sheet in filled if re.search(SHEET_NAMES[kind], titles[sheet])]
    tables = [sheet for sheet in filled if not NOTES.fullmatch(titles[sheet])]
    for sheets in (filled, exact, named, tables):
        if len(sheets) == 1:
            if len(filled) > 1:
                log.info("The %s are read from the sheet '%s'.", kind, sheets[0].title)
            return sheets[0]
    raise UserError(
        f"{path} has several sheets: {', '.join(sheet.title for sheet in filled[:10])}.",
        f"Name the one to read '{kind}', or save it alone.",
    )


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Without the empty cells at their ends."""
    # Some programs state a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    cells = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(values)
        require(number <= EXCEL_ROWS, "it has more rows than Excel allows")
        require(cells <= MAX_CELLS, f"it has over {MAX_CELLS:,} cells, which is the limit")
        row = [_value(value) for value in values]
        while row and row[-1] is None:
            row.pop()
        yield row


def _value(value: Any) -> Any:
    """Excel keeps no difference between 7 and 7.0, or between a day and its midnight."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return None if value == "" else value
