"""One of the user's files as a DuckDB table of trimmed text, in which an empty cell is NULL."""

import re
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from dhgnn_cli.data.tables.layout import Layout, parse_rows
from dhgnn_cli.data.tables.limits import LIMITS
from dhgnn_cli.data.tables.source import MISSING, TableSource, bare_name, plain_name
from dhgnn_cli.data.tables.text import END_MARK
from dhgnn_cli.errors import UserError, suggest

MISSING_SQL = ", ".join(f"'{word}'" for word in MISSING)


@dataclass(frozen=True)
class Workspace:
    db: duckdb.DuckDBPyConnection
    folder: Path


@contextmanager
def workspace() -> Iterator[Workspace]:
    """DuckDB sees only copies in a scratch folder: never a user's path, a pattern or a URL."""
    with tempfile.TemporaryDirectory(prefix="dhgnn-") as folder:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": folder,
        }
        with duckdb.connect(config=config) as db, _interruptible():
            db.execute("SET TimeZone = 'UTC'")
            db.execute("SET enable_progress_bar = false")
            # This step takes time that grows with the square of the number of columns.
            db.execute("SET disabled_optimizers = 'common_subexpressions'")
            yield Workspace(db, Path(folder))


@contextmanager
def _interruptible() -> Iterator[None]:
    """DuckDB turns Ctrl-C into an error of its own."""
    try:
        yield
    except (RuntimeError, duckdb.Error) as error:
        if isinstance(error, duckdb.InterruptException) or "interrupted" in str(error).lower():
            raise KeyboardInterrupt from None
        raise


@dataclass
class CellTable:
    """Its SQL name is its kind and its columns are c0, c1, …, so no user's text enters a query."""

    db: duckdb.DuckDBPyConnection
    source: TableSource
    staged: Path
    names: list[str]
    format: str = ""
    path: Path | None = None
    """None for a table in memory."""
    layout: Layout | None = None
    """Only for text."""
    header: bool = True
    comments: int = 0
    preamble: str = ""
    """The lines above the table."""
    index: int | None = None
    """The column in which pandas stored a DataFrame's index."""
    unnamed: set[int] = field(default_factory=set)

    def rows(self, select: str, rest: str = "", *values: Any) -> list[tuple[Any, ...]]:
        query = f"SELECT {select} FROM {self.source.kind} {rest}"
        return self.db.execute(query, values).fetchall()

    def count(self, where: str = "true", *values: Any) -> int:
        return int(self.rows("count(*)", f"WHERE {where}", *values)[0][0])

    def array(self, select: str) -> np.ndarray:
        """One value for each row, in the file's order."""
        query = f"SELECT {select} AS value FROM {self.source.kind} ORDER BY rowid"
        return np.asarray(self.db.execute(query).fetchnumpy()["value"])

    def categories(self, column: int) -> tuple[list[str], np.ndarray]:
        """The sorted values of a column, and each row's index among them or -1."""
        found = self.rows(f"DISTINCT c{column}", f"WHERE c{column} IS NOT NULL")
        codes = self.array(f"(dense_rank() OVER (ORDER BY c{column} NULLS LAST) - 1)::INTEGER")
        values = sorted(value for (value,) in found)
        return values, np.where(codes < len(values), codes, -1)

    def sample(self, column: int, size: int = 1000) -> list[str]:
        """Some of the different values: the same ones in any order of the rows."""
        rest = f"WHERE {present(column)} ORDER BY hash(c{column}) LIMIT {size}"
        return [cell for (cell,) in self.rows(f"DISTINCT c{column}", rest)]

    def head(self, column: int) -> list[str]:
        """The first values: quicker than `sample`."""
        return [cell for (cell,) in self.rows(f"c{column}", f"WHERE {present(column)} LIMIT 200")]

    def distinct(self, select: str) -> int:
        return int(self.rows(f"count(DISTINCT {select})")[0][0])

    def add_column(self, name: str) -> int:
        self.db.execute(f"ALTER TABLE {self.source.kind} ADD COLUMN c{len(self.names)} VARCHAR")
        self.names.append(name)
        return len(self.names) - 1

    def any_cell(self) -> str:
        """SQL: the row is not empty."""
        return f"(coalesce({', '.join(f'c{c}' for c in range(len(self.names)))}) IS NOT NULL)"

    def drop_empty_rows(self) -> None:
        self.db.execute(f"DELETE FROM {self.source.kind} WHERE NOT {self.any_cell()}")

    def _called(self, name: str) -> int | None:
        for names in (self.names, map(bare_name, self.names)):
            if (key := name.strip().casefold()) in (folded := [n.casefold() for n in names]):
                return folded.index(key)
        return None

    def has(self, name: str) -> bool:
        return self._called(name) is not None

    def find(self, wanted: str, flag: str) -> int:
        """A column by its name in any case, or by its number from 1."""
        if (column := self._called(wanted)) is not None:
            return column
        if wanted.strip().isdecimal() and 1 <= int(wanted) <= len(self.names):
            return int(wanted) - 1
        raise UserError(
            f"{flag}: {self.source.name} has no column '{wanted}'. {suggest(wanted, self.names)}",
            f"Its columns are: {', '.join(self.names[:30])}.",
        )

    def spelled(self, column: int) -> str:
        """The column as a flag's value."""
        nameless = (not self.header or column in self.unnamed) and not self.has(str(column + 1))
        return str(column + 1) if nameless else shlex.quote(self.names[column])

    def preview(self) -> str:
        shown = range(min(len(self.names), 8))
        rows = self.rows(", ".join(f"c{column}" for column in shown), "ORDER BY rowid LIMIT 3")
        rows = [*([tuple(self.names[:8])] if self.header else []), *rows]
        return "\n".join("  " + ", ".join((cell or "")[:24] for cell in row) for row in rows)

    def named(self, candidates: tuple[str, ...]) -> int | None:
        """The column that has the earliest of these names."""
        keys = [plain_name(name) for name in self.names]
        return next((keys.index(name) for name in candidates if name in keys), None)

    def place(self, row: int) -> str:
        if self.layout is None:
            return f"row {row + 1}"
        with self.staged.open(encoding="utf-8") as lines:
            found = next(islice(parse_rows(lines, self.layout.separator), row, None), None)
        return f"line {found.line}" if found else f"row {row + 1}"

    def refuse(self, column: int, where: str, problem: str, hint: str, *values: Any) -> None:
        """Raise at the first row that meets `where`, if any. VALUE in `problem` is its cell."""
        for row, cell in self.rows(
            f"rowid, c{column}", f"WHERE {where} ORDER BY rowid LIMIT 1", *values
        ):
            place = f"{self.source.name}, {self.place(row)}, column '{self.names[column]}'"
            raise UserError(f"{place}: {problem.replace('VALUE', repr(cell)[:80])}.", hint)

    def refuse_row(self, column: int, row: int, problem: str, hint: str) -> None:
        """`row` is an index into what `array` returns."""
        rowid = int(self.array("rowid")[row])
        self.refuse(column, "rowid = ?", problem, hint, rowid)

    def refuse_blank_lines(self) -> None:
        """Where rows are known only by their order, a blank line may stand for one."""
        if self.layout is None:
            return
        with self.staged.open(encoding="utf-8") as text:
            body = "".join(islice(text, self.layout.first.line - 1, None))
        body = re.sub(r'"[^"]*"', lambda cell: cell[0].replace("\n", "\r"), body)
        if (gap := body.removesuffix(f"{END_MARK}\n").rstrip("\n").find("\n\n")) >= 0:
            line = self.layout.first.line + len(re.findall("[\n\r]", body[:gap])) + 1
            raise UserError(
                f"{self.source.name}, line {line}, is blank, in a table whose rows are known only "
                "by their order.",
                'Remove the line, or write "" in it if it stands for a node.',
            )

    def check_ids(self, column: int, hint: str) -> None:
        self.refuse(column, f"c{column} IS NULL", "the id is empty", hint)
        longest = LIMITS["characters in an id"]
        problem = f"the id is longer than the limit of {longest:,} characters"
        self.refuse(column, f"length(c{column}) > {longest}", problem, "Check the quotes.")


def present(column: int) -> str:
    """SQL: the cell is neither empty nor a word for a gap among numbers."""
    return f"lower(c{column}) NOT IN ({MISSING_SQL})"
