"""Where the table starts in a text file and what separates its fields, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dhgnn_cli.data.tables.limits import LIMITS
from dhgnn_cli.data.tables.source import MISSING, SEPARATORS, TableSource, looks_numeric
from dhgnn_cli.errors import UserError

MAX_TITLE_ROWS = 30


@dataclass(frozen=True)
class TextRow:
    line: int
    cells: list[str]

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Layout:
    separator: str
    first: TextRow
    """The header, or the first row of data."""
    fields: int
    header: bool | None
    """None if only the rest of the file can tell."""
    titles: int
    row_names: bool = False
    """As R writes them: in a first column, for which the header has no field."""


def parse_rows(lines: Iterable[str], separator: str) -> Iterator[TextRow]:
    """Every row but empty lines, with the line that it starts on."""
    csv.field_size_limit(LIMITS["bytes"] // 4)
    if separator == " ":
        lines = (line.replace("\t", " ").split(" # ")[0].strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells:
            yield TextRow(line, [cell.strip() for cell in cells])
        line = reader.line_num + 1


def find_layout(source: TableSource, head: list[str]) -> Layout:
    skip = source.dialect.skip or 0
    lines = ["\n" if index < skip else line for index, line in enumerate(head)]
    comments = {
        index: line.strip().lstrip("#% ")
        for index, line in enumerate(lines)
        if source.dialect.comments and re.match(r" *(#|%[ %])", line)
    }
    plain = ["\n" if index in comments else line for index, line in enumerate(lines)]
    separator = source.dialect.separator or _find_separator(source, plain, lines)
    if separator not in " \t":
        # In a CSV file '#python' is a value, not a comment.
        for index in list(comments):
            if separator in lines[index] and not re.match(r" *[#%]+ ", lines[index]):
                plain[index] = lines[index]
    rows = _filled_rows(plain, separator)
    if not rows:
        raise UserError(
            f"{source.name} has no rows.",
            source.hint("--no-comments if its ids start with #") if comments else "",
        )
    if source.dialect.header is not False and _has_row_names(source, rows, lines):
        return Layout(separator, rows[0], len(rows[1].cells), True, 0, row_names=True)
    named = _first_named(source, rows[:MAX_TITLE_ROWS])
    if named is None:
        # NumPy and SNAP write the header as the last comment above the data.
        above = [index for index in comments if index < rows[0].line][-1:]
        remarks = [
            TextRow(index + 1, row.cells)
            for index in above
            for row in _filled_rows([comments[index]], separator)
            if len(row.cells) == len(rows[0].cells)
        ]
        named = _first_named(source, remarks)
        if named is not None:
            rows = remarks + rows
    return _place_header(source, separator, rows, named)


def _has_row_names(source: TableSource, rows: list[TextRow], lines: list[str]) -> bool:
    header, *below = rows
    names = [row.cells[0] for row in below]
    if {len(row.cells) for row in below} != {len(header.cells) + 1} or len({*names}) < len(names):
        return False
    if _has_numbers(header) or not any(row.cells[-1] for row in below):
        return False
    quoted = all(lines[row.line - 1].startswith('"') for row in rows)
    counted = len(names) >= 10 and names == [str(n + 1) for n in range(len(names))]
    if source.kind == "nodes":
        return quoted or (counted and _first_named(source, [header]) is not None)
    # A title in quotes may stand above quoted ids, but R's names of edges are numbers.
    return len(header.cells) > 1 and (counted or (quoted and all(map(str.isdecimal, names))))


def _first_named(source: TableSource, rows: list[TextRow]) -> int | None:
    if source.dialect.header is False:
        return None
    if source.dialect.skip is not None:
        rows = rows[:1]
    names = ([cell.casefold() for cell in row.cells] for row in rows)
    return next((index for index, cells in enumerate(names) if source.is_header(cells)), None)


def _filled_rows(lines: list[str], separator: str) -> list[TextRow]:
    return [row for row in parse_rows(lines, separator) if row.filled]


def _usual_width(rows: list[TextRow]) -> tuple[int, int]:
    """The commonest number of fields, the larger if tied, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _find_separator(source: TableSource, plain: list[str], lines: list[str]) -> str:
    if not any(line.strip() for line in plain):
        plain = lines
    parsed = {mark: _filled_rows(plain, mark) for mark in SEPARATORS.values()}
    widths = {mark: _usual_width(rows) for mark, rows in parsed.items()}
    fitting = [mark for mark, (width, _) in widths.items() if width > 1 and mark != " "]
    if not fitting:
        alone = parsed[","][:1]
        if widths[" "][0] > 1 and _first_named(source, alone) is None:
            return " "
        # Too ragged to have a usual width, or a single column.
        return next((mark for mark in "\t;|" if alone and mark in alone[0].cells[0]), ",")
    best = max(fitting, key=lambda mark: widths[mark][1])
    rows = parsed[best]
    if best == "\t" and "," in fitting and all(row.cells[0].endswith(",") for row in rows):
        return ","
    if _first_named(source, rows[:MAX_TITLE_ROWS]) is not None:
        return best
    if best == "\t":
        mixed = widths[" "][1] == len(rows) > widths[best][1] and widths[" "][0] == widths[best][0]
        return " " if mixed else best
    decimal_commas = not re.search(r"(?<!\d),|,(?!\d)", "".join(plain))
    rivals = [mark for mark in fitting if mark != best and widths[mark][1] == widths[best][1]]
    if decimal_commas and best != ",":
        rivals = [mark for mark in rivals if mark != ","]
    elif best == "," and all(re.match(r"\S+ \S+ (-?\d+$|\{)", row.cells[0]) for row in rows):
        rivals.append(" ")
    if rivals:
        raise UserError(
            f"{source.name}: the fields could be separated by '{best}' or by '{rivals[0]}'.",
            source.hint("--separator"),
        )
    return best


def _heads_numbers(rows: list[TextRow]) -> bool | None:
    """Whether the first row has names above columns of numbers; None without such columns."""
    named = []
    for index, top in enumerate(rows[0].cells):
        below = [row.cells[index] for row in rows[1:] if index < len(row.cells)]
        below = [cell for cell in below if cell.casefold() not in MISSING]
        if below and top.casefold() not in MISSING and all(map(looks_numeric, below)):
            named.append(not looks_numeric(top))
    return all(named) if named else None


def _leaves_corner_empty(rows: list[TextRow]) -> bool:
    """As pandas and spreadsheets do, above the names of the rows."""
    corner, *names = rows[0].cells
    row_names = {row.cells[0] for row in rows[1:]} - {""}
    return not corner and all(names) and len(row_names) == len(rows) - 1 > 0


def _place_header(
    source: TableSource, separator: str, rows: list[TextRow], named: int | None
) -> Layout:
    width, _ = _usual_width(rows)
    tabular = [
        len(row.cells) >= width >= row.reach and row.filled >= min(2, width)
        for row in rows[:MAX_TITLE_ROWS]
    ]
    after_gap = [
        index for index in range(1, len(tabular)) if rows[index].line > rows[index - 1].line + 1
    ]
    header = source.dialect.header
    if named is not None:
        start, header = named, True
        if start and tabular[start - 1] and start not in after_gap:
            raise UserError(
                f"{source.name}, line {rows[start].line}, looks like the header, "
                "but the line above it looks like data or a second header.",
                source.hint(f"--KIND-skip {rows[start].line - 1}, or --no-KIND-header"),
            )
    elif source.dialect.skip is not None or header is False:
        start = 0
    else:
        start = tabular.index(True) if any(tabular) else 0
        start = next(
            (
                index
                for index in after_gap
                if tabular[index] and _heads_numbers(rows[index:]) and not _has_numbers(rows[index])
            ),
            start,
        )
        if header is None:
            header = _leaves_corner_empty(rows[start:]) or _heads_numbers(rows[start:])
    first, below = rows[start], rows[start + 1 :]
    usual, _ = _usual_width(below)
    # A separator that ends the header alone, or all the other rows, adds no column.
    trailing = usual >= first.reach and all(row.reach <= first.reach for row in below)
    regular = all(len(row.cells) == usual for row in below)
    return Layout(
        separator, first, usual if trailing and regular else len(first.cells), header, start
    )


def _has_numbers(row: TextRow) -> bool:
    return any(map(looks_numeric, row.cells))
