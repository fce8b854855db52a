"""Ids are text, but a whole number is the same id however a program wrote it: 7, 7.0 or 7e+00."""

import re
from collections.abc import Sequence

from dhgnn_cli.data.tables.table import CellTable

FLOATED = r"-?(0|[1-9]\d*)(\.0+|,00?)|-?\d(\.\d+)?[eE]\+\d\d"
# Spreadsheets show longer numbers rounded, and save them as they show them.
MAX_SHOWN_DIGITS = 11

IdColumn = tuple[CellTable, int]


def whole_id(cell: str) -> str:
    """For the few ids of a file of pairs."""
    if re.fullmatch(FLOATED, cell) and (number := float(cell.replace(",", "."))).is_integer():
        return str(int(number))
    return cell


def unify_numbers(ends: Sequence[IdColumn], listed: IdColumn | None, *, as_is: bool) -> None:
    """Where all ids are whole numbers, write them plainly. Among other ids, ask about twins."""
    columns = [*ends, *([listed] if listed else [])]
    floated = [(table, c) for table, c in columns if table.count(_is_floated(c), FLOATED)]
    if not floated:
        return
    if listed in floated and listed and _has_twins(listed, [listed]):
        # The node table says that they are two nodes.
        return
    whole = "regexp_full_match(c{0}, ?) AND TRY_CAST(replace(c{0}, ',', '.') AS DOUBLE) % 1 = 0"
    if not any(t.count(f"NOT ({whole.format(c)})", rf"-?\d+|{FLOATED}") for t, c in columns):
        for table, column in floated:
            _refuse_rounded(table, column)
            update = f"UPDATE {table.source.kind} SET c{column} = {_plain(column)}"
            table.db.execute(f"{update} WHERE {_is_floated(column)}", [FLOATED])
    elif not as_is:
        for table, column in floated:
            problem = "VALUE is also written as a whole number, and may be the same node"
            hint = "Write each id in one way, or pass --as-is if they are two nodes."
            table.refuse(column, _twin(column, columns), problem, hint, FLOATED)


def _is_floated(column: int) -> str:
    # The first test is there for its speed.
    cell = f"c{column}"
    return f"({cell} LIKE '%0' OR {cell} LIKE '%+__') AND regexp_full_match({cell}, ?)"


def _plain(column: int) -> str:
    cell = f"c{column}"
    return (
        f"CASE WHEN contains({cell}, '+') THEN printf('%.0f', TRY_CAST({cell} AS DOUBLE)) "
        f"ELSE regexp_replace({cell}, '[.,]0+$', '') END"
    )


def _twin(column: int, among: Sequence[IdColumn]) -> str:
    ids = " UNION ALL ".join(f"SELECT c{c} FROM {table.source.kind}" for table, c in among)
    return f"{_is_floated(column)} AND {_plain(column)} IN ({ids})"


def _has_twins(own: IdColumn, among: Sequence[IdColumn]) -> bool:
    return bool(own[0].count(_twin(own[1], among), FLOATED))


def _refuse_rounded(table: CellTable, column: int) -> None:
    size, digits = f"abs(TRY_CAST(c{column} AS DOUBLE))", f"length(c{column}) - 5"
    lost = f"{size} > 2 ** 53 OR ({size} >= 1e{MAX_SHOWN_DIGITS} AND {size} >= 10 ** ({digits}))"
    table.refuse(
        column,
        f"contains(c{column}, '+') AND ({lost})",
        "VALUE is an id that has lost its last digits",
        "Export the ids again, as text.",
    )
