"""Whether a table's first row holds names, where its first lines alone could not tell."""

import re
from collections.abc import Callable
from typing import NoReturn

from dhgnn_cli.data.tables.names import named_ends, two_kinds
from dhgnn_cli.data.tables.source import looks_numeric
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError

IsId = Callable[[str], bool] | None


def names_above_words(table: CellTable, first: list[str], is_id: IsId) -> bool:
    """For a first row of unfamiliar words above columns of words."""
    ends = first[:2]
    if all(map(looks_numeric, first)):
        return False
    if len(ends) == 1 and table.source.kind != "nodes":
        return False
    if is_id and any(map(is_id, ends)):
        return False
    columns = ", ".join(f"c{index}" for index in range(min(len(first), 3)))
    for index, cell in enumerate(ends):
        # 'u17' above 'u4' is one of its kind.
        alike = re.sub(r"\d+", r"\\d+", re.escape(cell[:1000]))
        where = f"rowid > 0 AND (? IN ({columns}) OR regexp_full_match(c{index}, ?))"
        if table.rows("1", f"WHERE {where} LIMIT 1", cell, alike):
            return False
    if is_id or _names_of_ends(ends):
        return True
    _ask(table, first)


def _names_of_ends(cells: list[str]) -> bool:
    """As `node1,node2` and `user,item`, but not `a,b`."""
    return len(cells) == 2 and len(cells[0]) > 2 and bool(named_ends(cells) or two_kinds(*cells))


def numbers_as_names(table: CellTable, first: list[str], is_id: IsId) -> bool:
    """pandas numbers the columns that have no names, so that its header 0,1 looks like an edge."""
    width, kind = len(first), table.source.kind
    if width < 2 or first != [str(number) for number in range(width)] or table.count() < 2:
        return False
    if kind == "features":
        return width > 2
    if width > 4 and table.count() == width + 1:
        # A square matrix follows.
        return True
    if kind == "pairs":
        return bool(is_id and not is_id("0"))
    if kind == "nodes":
        doubt = width > 2 or table.count("c0 IN ('0', '1')") != 2
    elif is_id and not is_id("0"):
        doubt = True
    else:
        zeros, ones, again = (
            table.count(f"rowid > 0 AND {where}")
            for where in ("'0' IN (c0, c1)", "'1' IN (c0, c1)", "c0 = '0' AND c1 = '1'")
        )
        fractions = (
            width > 2 and table.count("rowid > 0 AND contains(c2, '.')") == table.count() - 1
        )
        absent = not zeros and (not ones or table.count() > 2 * table.distinct("c0") > 20)
        doubt = bool(fractions or (absent and not is_id))
        # The edge from 0 to 1 is the only one that comes twice.
        doubt |= again == 1 and table.distinct("(c0, c1)") == table.count() - 1 > 20
    # pandas separates by commas unless it is told otherwise.
    if doubt and table.count() > 3 and table.layout and table.layout.separator != " ":
        _ask(table, first)
    return False


def _ask(table: CellTable, first: list[str]) -> NoReturn:
    raise UserError(
        f"{table.source.name}, {table.place(0)}: '{', '.join(first[:4])}' could be a header "
        "or a row of data.",
        table.source.hint("--KIND-header or --no-KIND-header"),
    )
