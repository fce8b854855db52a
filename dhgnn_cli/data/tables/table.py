"""One of the user's files as a DuckDB table of trimmed text, in which an empty cell is NULL."""

import re
import shutil
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from dhgnn_cli.data.tables.layout import Layout, Source, parse_rows
from dhgnn_cli.data.tables.limits import LIMITS, check_limit
from dhgnn_cli.data.tables.text import END_MARK, stage_text
from dhgnn_cli.errors import UserError, suggest

# pandas and R leave these above a table's row numbers.
UNNAMED = re.compile(r"|unnamed: \d+|__index_level_\d+__", re.IGNORECASE)
QUOTING = 'Put a value with quotes in quotes, and double its own: "5"" nail".'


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
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            # This step takes time that grows with the square of the number of columns.
            db.execute("SET disabled_optimizers = 'common_subexpressions'")
            yield Workspace(db, Path(folder))


@dataclass
class Table:
    """Its SQL name is its kind and its columns are c0, c1, …, so no user's text enters a query."""

    db: duckdb.DuckDBPyConnection
    source: Source
    staged: Path
    names: list[str]
    layout: Layout | None = None
    """None for Parquet."""
    header: bool = True
    comments: int = 0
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
        values = sorted(value for (value,) in found)
        index = {value: code for code, value in enumerate(["", *values], -1)}
        cells = self.array(f"coalesce(c{column}, '')")
        return values, np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))

    def find(self, wanted: str, flag: str) -> int:
        """A column by its name in any case, or by its number from 1."""
        folded = [name.casefold() for name in self.names]
        if (key := wanted.strip().casefold()) in folded:
            return folded.index(key)
        if key.isdecimal() and 1 <= int(key) <= len(folded):
            return int(key) - 1
        raise UserError(
            f"{flag}: {self.source.path} has no column '{wanted}'. {suggest(wanted, self.names)}",
            f"Its columns are: {', '.join(self.names[:30])}.",
        )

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
            place = f"{self.source.path}, {self.place(row)}, column '{self.names[column]}'"
            raise UserError(f"{place}: {problem.replace('VALUE', repr(cell)[:80])}.", hint)

    def check_ids(self, column: int) -> None:
        self.refuse(column, f"c{column} IS NULL", "the id is empty", "Fill it in or drop the row.")
        longest = LIMITS["characters in an id"]
        problem = f"the id is longer than the limit of {longest:,} characters"
        self.refuse(column, f"length(c{column}) > {longest}", problem, "Check the quotes.")


def plain_name(name: str) -> str:
    """'Node ID', 'node_id' and 'nodeid' are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def read_table(
    space: Workspace, source: Source, is_id: Callable[[str], bool] | None = None
) -> Table:
    """`is_id` tells a header from a first row where nothing else does."""
    if not source.path.exists() or source.path.is_dir():
        raise UserError(f"There is no file {source.path}.", f"Check the path of the {source.kind}.")
    check_limit(source.path, source.path.stat().st_size, "bytes")
    staged = space.folder / source.kind
    table = Table(space.db, source, staged, [])
    with source.path.open("rb") as raw:
        if raw.peek(4).startswith(b"PAR1"):
            with staged.open("wb") as copy:
                shutil.copyfileobj(raw, copy)
            _load_parquet(table)
        else:
            table.layout, table.comments = stage_text(source, raw, staged)
            _load_text(table, table.layout, is_id)
    table.db.execute(f"DELETE FROM {source.kind} WHERE NOT {_filled(len(table.names))}")
    if not table.count():
        raise UserError(f"{source.path} has a header but no rows.")
    _name_columns(table)
    return table


def _filled(columns: int) -> str:
    return f"(coalesce({', '.join(f'c{index}' for index in range(columns))}) IS NOT NULL)"


def _trimmed(cell: str) -> str:
    # `trim` is much the faster, but knows neither tabs nor quotes that follow padding.
    return (
        f"nullif(nfc_normalize(CASE WHEN contains({cell}, chr(9)) OR starts_with({cell}, ' ') "
        rf"""THEN trim(regexp_replace({cell}, '^\s+"(.*)"\s*$|^\s+|\s+$', '\1', 'g')) """
        f"ELSE trim({cell}) END), '')"
    )


def _load_parquet(table: Table) -> None:
    path, scan = table.source.path, "read_parquet($1, hive_partitioning = false)"
    staged = [str(table.staged)]
    try:
        schema = table.db.execute(f"DESCRIBE SELECT * FROM {scan}", staged).fetchall()
        ((rows,),) = table.db.execute(f"SELECT count(*) FROM {scan}", staged).fetchall()
        check_limit(path, rows, "rows")
        check_limit(path, len(schema), "columns")
        check_limit(path, rows * len(schema), "cells")
        cells = []
        for index, (_, kind, *_) in enumerate(schema):
            text = f"#{index + 1}::VARCHAR"
            if kind in ("FLOAT", "DOUBLE"):
                # A gap turns a column of whole numbers into floats: 7.0 is the id 7.
                text = rf"nullif(regexp_replace({text}, '\.0$', ''), 'nan')"
            cells.append(f"{_trimmed(text)} AS c{index}")
        query = f"CREATE TABLE {table.source.kind} AS SELECT {', '.join(cells)} FROM {scan}"
        table.db.execute(query, staged)
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].replace(staged[0], str(path))
        raise UserError(f"{path} cannot be read as Parquet: {cause}") from error
    table.names = [name.strip() for name, *_ in schema]


def _load_text(table: Table, layout: Layout, is_id: Callable[[str], bool] | None) -> None:
    source, fields = table.source, layout.fields
    # With no text standing for NULL, a NULL is a field that the row lacks. The spare last
    # column catches a field too many.
    columns = ", ".join(f"f{index}: 'VARCHAR'" for index in range(fields + 1))
    cells = ", ".join(f"{_trimmed(f'f{index}')} AS c{index}" for index in range(fields))
    ragged = f"Every row needs {fields} fields. Quote a value that holds the separator."
    try:
        table.db.execute(
            f"""CREATE TABLE {source.kind} AS
            SELECT {cells}, f{fields - 1} IS NULL AS short, f{fields} IS NOT NULL AS long
            FROM read_csv($1, delim = $2, columns = {{{columns}}}, auto_detect = false,
                header = false, quote = '"', escape = '"', new_line = '\\n', nullstr = $3,
                null_padding = true, parallel = false, hive_partitioning = false,
                max_line_size = {LIMITS["characters in a line"]})""",
            [str(table.staged), layout.separator, "\r"],
        )
    except duckdb.InvalidInputException as error:
        line = re.search(r"on Line: (\d+)", str(error))
        place = f"{source.path}, line {line[1]}" if line else source.path
        if "Expected Number of Columns" in str(error):
            raise UserError(f"{place}: the row has too many fields.", ragged) from error
        raise UserError(
            f"{place}: a quote is misplaced or never closed, or the line is over the size limit.",
            QUOTING,
        ) from error
    _remove_end_mark(table, layout)
    uneven = f"WHERE rowid > 0 AND (short OR long) AND {_filled(fields)} ORDER BY rowid LIMIT 1"
    for row, short in table.rows("rowid, short", uneven):
        problem = f"the row has too {'few' if short else 'many'} fields"
        raise UserError(f"{source.path}, {table.place(row)}: {problem}.", ragged)
    check_limit(source.path, table.count() * fields, "cells")

    first = [cell or "" for cell in table.rows("* EXCLUDE (short, long)", "WHERE rowid = 0")[0]]
    table.header = _is_header(table, first, is_id) if layout.header is None else layout.header
    if layout.titles and not table.header:
        raise UserError(
            f"{source.path}: the lines above line {layout.first.line} do not fit the table, "
            "and no header follows them.",
            source.hint(f"--KIND-skip {layout.first.line - 1} if they are a title"),
        )
    table.names = first if table.header else [f"column{index + 1}" for index in range(fields)]
    if table.header:
        table.db.execute(f"DELETE FROM {source.kind} WHERE rowid = 0")
        names = first[:5]
        again = " AND ".join(f"coalesce(c{index}, '') = ?" for index in range(len(names)))
        table.refuse(0, again, "the header is repeated", "Remove the line.", *names)


def _remove_end_mark(table: Table, layout: Layout) -> None:
    """After a quote that is never closed, DuckDB drops the rest of a padded file unremarked."""
    for row, cell in table.rows("rowid, c0", "ORDER BY rowid DESC LIMIT 1"):
        if cell == END_MARK:
            table.db.execute(f"DELETE FROM {table.source.kind} WHERE rowid = ?", [row])
            return
    with table.staged.open(encoding="utf-8") as lines:
        (last,) = deque(parse_rows(lines, layout.separator), maxlen=1)
    raise UserError(f"{table.source.path}, line {last.line}: a quote is never closed.", QUOTING)


def _is_header(table: Table, first: list[str], is_id: Callable[[str], bool] | None) -> bool:
    """For a first row of unfamiliar words above columns of words."""
    ends = first[:2]
    if len(ends) == 1 and table.source.kind != "nodes":
        return False
    if is_id and any(map(is_id, ends)):
        return False
    columns = ", ".join(f"c{index}" for index in range(len(ends)))
    for index, cell in enumerate(ends):
        # 'u17' above 'u4' is one of its kind.
        alike = re.sub(r"\d+", r"\\d+", re.escape(cell))
        where = f"rowid > 0 AND (? IN ({columns}) OR regexp_full_match(c{index}, ?))"
        if table.rows("1", f"WHERE {where} LIMIT 1", cell, alike):
            return False
    if is_id:
        return True
    raise UserError(
        f"{table.source.path}, {table.place(0)}: '{', '.join(first[:4])}' could be a header "
        "or a row of data.",
        table.source.hint("--KIND-header or --no-KIND-header"),
    )


def _name_columns(table: Table) -> None:
    for index, name in enumerate(table.names):
        if UNNAMED.fullmatch(name):
            table.unnamed.add(index)
            table.names[index] = f"column{index + 1}"
    name, times = Counter(name.casefold() for name in table.names).most_common(1)[0]
    if times > 1:
        raise UserError(f"{table.source.path} has two columns named '{name}'.", "Rename one.")
