"""A table of ordered pairs of ids."""

from collections.abc import Callable
from dataclasses import dataclass

from dhgnn_cli.data.tables.reading import name_of, read_table
from dhgnn_cli.data.tables.source import Dialect, TableSource, plain_name
from dhgnn_cli.data.tables.table import CellTable, Workspace
from dhgnn_cli.errors import UserError


def _spellings(words: tuple[str, ...], number: str) -> tuple[str, ...]:
    named = [word + end for word in words for end in ("", "id", "node", "nodeid")]
    return (*named, *(word + number for word in ("id", "node", "nodeid")))


SOURCES = _spellings(("source", "src", "from"), "1")
TARGETS = _spellings(("target", "dst", "to", "tgt", "dest", "destination"), "2")


@dataclass(frozen=True)
class EdgeList:
    table: CellTable
    source: int
    target: int


def read_edges(
    space: Workspace,
    content: object,
    kind: str,
    format: Dialect,
    *,
    is_id: Callable[[str], bool] | None = None,
    source: str | None = None,
    target: str | None = None,
) -> EdgeList:
    given = {name.strip().casefold() for name in (source, target) if name and not name.isdecimal()}

    def is_header(cells: list[str]) -> bool:
        keys = set(map(plain_name, cells))
        if given and len(cells) > 1 and given <= set(cells):
            return True
        return bool(keys.intersection(SOURCES) and keys.intersection(TARGETS))

    table = read_table(
        space, content, TableSource(name_of(content, kind), kind, format, is_header), is_id
    )
    ends = [
        table.find(source, "--source") if source else None,
        table.find(target, "--target") if target else None,
    ]
    for side, names in enumerate((SOURCES, TARGETS)):
        if ends[side] is None and table.named(names) not in ends:
            ends[side] = table.named(names)
    # Unnamed columns come last: one that leads the table holds row numbers.
    order = sorted(range(len(table.names)), key=table.unnamed.__contains__)
    spare = [column for column in order if column not in ends]
    if len(spare) < ends.count(None):
        raise UserError(
            f"{table.source.name} has one column, but needs a source and a target.",
            table.source.hint("--separator if its fields were not told apart"),
        )
    first, second = (spare.pop(0) if end is None else end for end in ends)
    if first == second:
        raise UserError(f"--source and --target are both the column '{table.names[first]}'.")
    table.check_ids(first)
    table.check_ids(second)
    return EdgeList(table, first, second)
