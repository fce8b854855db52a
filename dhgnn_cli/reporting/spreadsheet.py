"""Tables as CSV. A score is spread over columns of plain numbers, so that it can be computed on."""

import csv
import io
from collections.abc import Iterator, Sequence

from dhgnn_cli.export import spreadsheet_text
from dhgnn_cli.reporting.table import Cell, ReportTable


def document(tables: Sequence[ReportTable]) -> str:
    """One table is plain CSV. Of several, each comes under its title and before a blank line."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for table in tables:
        rows = list(zip(*_columns(table), strict=True))
        writer.writerows(rows if len(tables) == 1 else [[spreadsheet_text(table.title)], *rows, []])
    return text.getvalue()


def _columns(table: ReportTable) -> Iterator[list[str | float | None]]:
    for index, title in enumerate(table.header):
        cells = [row[index] for row in table.rows]
        yield [spreadsheet_text(title), *map(_content, cells)]
        if any(cell.std is not None for cell in cells):
            yield [spreadsheet_text(f"{title} std"), *(cell.std for cell in cells)]
        if any(cell.splits for cell in cells):
            yield [spreadsheet_text(f"{title} splits"), *(cell.splits for cell in cells)]


def _content(cell: Cell) -> str | float:
    return spreadsheet_text(cell.text) if cell.value is None else cell.value
