"""A file or a DataFrame, loaded as a table of text."""

import re
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from dhgnn_cli.data.readers.files import unpack_table
from dhgnn_cli.data.tables.frames import restore_index, scannable
from dhgnn_cli.data.tables.header import IsId, names_above_words, numbers_as_names
from dhgnn_cli.data.tables.layout import Layout, parse_rows
from dhgnn_cli.data.tables.limits import LIMITS, check_limit
from dhgnn_cli.data.tables.source import SEPARATORS, TableSource
from dhgnn_cli.data.tables.table import CellTable, Workspace
from dhgnn_cli.data.tables.text import END_MARK, stage_text
from dhgnn_cli.errors import UserError

# pandas and R leave these above a table's row numbers.
UNNAMED = re.compile(r"|unnamed: \d+|__index_level_\d+__", re.IGNORECASE)
QUOTING = 'Put a value with quotes in quotes, and double its own: "5"" nail".'


def name_of(content: Any, kind: str) -> str:
    return str(content) if isinstance(content, Path) else f"the table of {kind}"


def check_file(path: Path, kind: str) -> None:
    if not path.exists() or path.is_dir():
        raise UserError(f"There is no file {path}.", f"Check the path of the {kind}.")
    check_limit(path, path.stat().st_size, "bytes")


def read_table(
    space: Workspace, content: Any, source: TableSource, is_id: IsId = None
) -> CellTable:
    """`is_id` tells a header from a first row where nothing else does."""
    table = CellTable(space.db, source, space.folder / source.kind, [])
    if isinstance(content, Path):
        check_file(content, source.kind)
        table.path = content
        plain = unpack_table(content, space.folder, source.kind, source.dialect.encoding)
        _load_file(table, plain or content, is_id)
        table.format = f"unpacked, {table.format}" if plain else table.format
    else:
        table.format = "a table in memory"
        _load_frame(table, content)
    # An empty row of nodes or features counts if the rows' numbers turn out to be the ids.
    if source.kind not in ("nodes", "features"):
        table.drop_empty_rows()
    if not table.rows("1", f"WHERE {table.any_cell()} LIMIT 1"):
        raise UserError(f"{source.name} has a header but no rows.")
    _name_columns(table)
    return table


def _load_file(table: CellTable, path: Path, is_id: IsId) -> None:
    with path.open("rb") as raw:
        if raw.peek(4).startswith(b"PAR1"):
            with table.staged.open("wb") as copy:
                shutil.copyfileobj(raw, copy)
            table.format = "Parquet"
            _load_parquet(table)
        else:
            table.layout, table.comments, table.preamble = stage_text(
                table.source, raw, table.staged
            )
            words = {mark: word for word, mark in SEPARATORS.items()}
            table.format = f"{words[table.layout.separator]}-separated"
            _load_text(table, table.layout, is_id)


def trimmed(cell: str) -> str:
    # `trim` is much the faster, but knows neither tabs nor quotes that follow padding.
    return (
        f"nfc_normalize(CASE WHEN contains({cell}, chr(9)) OR starts_with({cell}, ' ') "
        rf"""THEN trim(regexp_replace({cell}, '^\s+"(.*)"\s*$|^\s+|\s+$', '\1', 'g')) """
        f"ELSE trim({cell}) END)"
    )


def _store(table: CellTable, cells: list[str], uneven: str, scan: str, values: list[str]) -> None:
    """In two steps, so that a cell is trimmed once. Databases write \\N for an empty one."""
    inner = ", ".join(f"{trimmed(cell)} AS t{index}" for index, cell in enumerate(cells))
    outer = ", ".join(
        rf"CASE WHEN t{index} NOT IN ('', '\N') THEN t{index} END AS c{index}"
        for index in range(len(cells))
    )
    query = f"SELECT {outer}, short, long FROM (SELECT {inner}, {uneven} FROM {scan})"
    table.db.execute(f"CREATE TABLE {table.source.kind} AS {query}", values)


def _load_parquet(table: CellTable) -> None:
    staged = [str(table.staged)]
    with _understood(table):
        _load_typed(table, "read_parquet($1, hive_partitioning = false)", staged)
        query = "SELECT value FROM parquet_kv_metadata($1) WHERE key = 'pandas'"
        for (metadata,) in table.db.execute(query, staged).fetchall():
            restore_index(table, metadata)


def _load_frame(table: CellTable, frame: Any) -> None:
    scanned, names = scannable(frame, table.source)
    with _understood(table):
        table.db.register("frame", scanned)
        _load_typed(table, "frame", [])
        table.db.unregister("frame")
    table.names = names
    if hasattr(frame, "column_names"):
        restore_index(table, (frame.schema.metadata or {}).get(b"pandas", b""))


@contextmanager
def _understood(table: CellTable) -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].replace(str(table.staged), table.source.name)
        raise UserError(f"{table.source.name} cannot be read as {table.format}: {cause}") from error


def _load_typed(table: CellTable, scan: str, values: list[str]) -> None:
    """Every value becomes the text that a CSV file would hold, so that one set of rules serves."""
    name = table.source.name
    schema = table.db.execute(f"DESCRIBE SELECT * FROM {scan}", values).fetchall()
    ((rows,),) = table.db.execute(f"SELECT count(*) FROM {scan}", values).fetchall()
    check_limit(name, rows, "rows")
    check_limit(name, len(schema), "columns")
    check_limit(name, rows * len(schema), "cells")
    cells = []
    for index, (_, kind, *_) in enumerate(schema):
        text = f"#{index + 1}::VARCHAR"
        if kind in ("FLOAT", "DOUBLE"):
            # A gap turns a column of whole numbers into floats: 7.0 is the id 7.
            text = rf"regexp_replace({text}, '\.0$|^-?nan$', '')"
        cells.append(text)
    _store(table, cells, "false AS short, false AS long", scan, values)
    table.names = [name.strip() for name, *_ in schema]


def _load_text(table: CellTable, layout: Layout, is_id: IsId) -> None:
    source, fields = table.source, layout.fields
    table.names = [f"column{index + 1}" for index in range(fields)]
    # With no text standing for NULL, a NULL is a field that the row lacks. The spare last
    # column catches a field too many.
    columns = ", ".join(f"f{index}: 'VARCHAR'" for index in range(fields + 1))
    scan = f"""read_csv($1, delim = $2, columns = {{{columns}}}, auto_detect = false,
        header = false, quote = '"', escape = '"', new_line = '\\n', nullstr = $3,
        null_padding = true, parallel = false, hive_partitioning = false,
        max_line_size = {LIMITS["characters in a line"]})"""
    lengths = f"f{fields - 1} IS NULL AS short, f{fields} IS NOT NULL AS long"
    ragged = f"Every row needs {fields} fields. Quote a value that holds the separator."
    try:
        cells = [f"f{index}" for index in range(fields)]
        _store(table, cells, lengths, scan, [str(table.staged), layout.separator, "\r"])
    except duckdb.InvalidInputException as error:
        line = re.search(r"on Line: (\d+)", str(error))
        place = f"{source.name}, line {line[1]}" if line else source.name
        if "Expected Number of Columns" in str(error):
            raise UserError(f"{place}: the row has too many fields.", ragged) from error
        raise UserError(
            f"{place}: a quote is misplaced or never closed, or the line is over the size limit.",
            QUOTING,
        ) from error
    _remove_end_mark(table, layout)
    uneven = f"WHERE rowid > 0 AND (short OR long) AND {table.any_cell()} ORDER BY rowid LIMIT 1"
    for row, short in table.rows("rowid, short", uneven):
        problem = f"the row has too {'few' if short else 'many'} fields"
        raise UserError(f"{source.name}, {table.place(row)}: {problem}.", ragged)
    check_limit(source.name, table.count() * fields, "cells")

    first = [cell or "" for cell in table.rows("* EXCLUDE (short, long)", "WHERE rowid = 0")[0]]
    table.header = bool(layout.header)
    if source.dialect.header is None and not layout.header:
        table.header = numbers_as_names(table, first, is_id)
        if layout.header is None and not table.header:
            table.header = names_above_words(table, first, is_id)
    if layout.titles and not table.header:
        raise UserError(
            f"{source.name}: the lines above line {layout.first.line} do not fit the table, "
            "and no header follows them.",
            source.hint(f"--KIND-skip {layout.first.line - 1} if they are a title"),
        )
    if table.header:
        table.names = first
        table.db.execute(f"DELETE FROM {source.kind} WHERE rowid = 0")
        names = first[:5]
        again = " AND ".join(f"coalesce(c{index}, '') = ?" for index in range(len(names)))
        if not all(name.isdecimal() for name in names if name):
            table.refuse(0, again, "the header is repeated", "Remove the line.", *names)


def _remove_end_mark(table: CellTable, layout: Layout) -> None:
    """After a quote that is never closed, DuckDB drops the rest of a padded file unremarked."""
    for row, cell in table.rows("rowid, c0", "ORDER BY rowid DESC LIMIT 1"):
        if cell == END_MARK:
            table.db.execute(f"DELETE FROM {table.source.kind} WHERE rowid = ?", [row])
            return
    with table.staged.open(encoding="utf-8") as lines:
        (last,) = deque(parse_rows(lines, layout.separator), maxlen=1)
    raise UserError(f"{table.source.name}, line {last.line}: a quote is never closed.", QUOTING)


def _name_columns(table: CellTable) -> None:
    """Edge columns may share a name. A node table's second `label` would give the label away."""
    seen = set()
    for index, name in enumerate(table.names):
        if UNNAMED.fullmatch(name) or name.casefold().endswith(":ignore"):
            table.unnamed.add(index)
            table.names[index] = f"column{index + 1}"
        elif name.casefold() in seen and table.source.kind != "nodes":
            table.names[index] = f"{name}.{index + 1}"
        if (key := table.names[index].casefold()) in seen:
            raise UserError(f"{table.source.name} has two columns named '{key}'.", "Rename one.")
        seen.add(key)
