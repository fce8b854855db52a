"""What each column of a table is taken for."""

from dataclasses import dataclass, field

from dhgnn_cli.data.columns import Column
from dhgnn_cli.data.tables.kinds import read_columns
from dhgnn_cli.data.tables.options import EDGE_PREFIX, ImportOptions, flag
from dhgnn_cli.data.tables.parts import find_masks
from dhgnn_cli.data.tables.table import CellTable
from dhgnn_cli.errors import UserError


@dataclass
class Roles:
    """By the columns' indices."""

    table: CellTable
    special: dict[int, str] = field(default_factory=dict)
    """Such as `id`, `label` or `weight`."""
    declared: dict[int, str] = field(default_factory=dict)
    """`category` or `text`, whatever the content."""
    ignored: dict[int, str] = field(default_factory=dict)
    """Each with its reason."""
    values: dict[int, Column] = field(default_factory=dict)

    def assign(self, column: int, role: str) -> None:
        if self.special.setdefault(column, role) != role:
            raise UserError(
                f"{self.table.source.name}: the column '{self.table.names[column]}' has two "
                f"roles, {self.special[column]} and {role}.",
                "Give each role its own column.",
            )

    def column_for(self, role: str) -> int | None:
        return next((column for column, its in self.special.items() if its == role), None)

    @property
    def free(self) -> list[int]:
        taken = {*self.special, *self.ignored}
        return [column for column in range(len(self.table.names)) if column not in taken]

    def read(self, columns: list[int]) -> None:
        """Into `values`, or into `ignored` where a column turns out to be of no use."""
        for column, found in read_columns(self.table, columns, self.declared).items():
            if isinstance(found, str):
                self.ignored[column] = found
            else:
                self.values[column] = found


def apply_column_flags(options: ImportOptions, edges: Roles, nodes: Roles | None) -> None:
    """A name means the node table's column where both tables have it."""
    for key, kind in (("categorical", "category"), ("text", "text"), ("ignore", None)):
        for name in getattr(options, key):
            roles = nodes or edges
            if not roles.table.has(name) and name.startswith(EDGE_PREFIX):
                roles, name = edges, name.removeprefix(EDGE_PREFIX)
            elif not roles.table.has(name) and not name.isdecimal() and edges.table.has(name):
                roles = edges
            column = roles.table.find(name, flag(key))
            if kind is None:
                if column in roles.special:
                    roles.assign(column, "ignored")
                roles.ignored[column] = "--ignore"
            elif roles.declared.setdefault(column, kind) != kind:
                raise UserError(f"--categorical and --text both name '{name}'.", "Pass one.")
    if nodes and options.keep:
        kept = {nodes.table.find(name, "--keep") for name in options.keep}
        kept |= find_masks(nodes.table).keys()
        nodes.ignored |= {column: "not in --keep" for column in nodes.free if column not in kept}
