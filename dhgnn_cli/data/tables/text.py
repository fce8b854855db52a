"""A text file, copied into the one form that DuckDB reads strictly. Lines keep their numbers."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

from dhgnn_cli.data.readers.opening import codec
from dhgnn_cli.data.tables.layout import Layout, find_layout
from dhgnn_cli.data.tables.limits import LIMITS, check_limit
from dhgnn_cli.data.tables.notations import find_rewrite
from dhgnn_cli.data.tables.source import TableSource
from dhgnn_cli.errors import UserError

BLOCK = 2**22
HEAD_LINES = 500
# The last line of every copy: proof that the reader got to the end.
END_MARK = "\x04end"


def stage_text(
    source: TableSource, raw: io.BufferedReader, staged: Path
) -> tuple[Layout, int, str]:
    """Write the table to `staged`; return its layout, comment count and preamble."""
    unpacked: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
    encoding = source.dialect.encoding
    try:
        with io.TextIOWrapper(unpacked, codec(unpacked.peek(4), encoding)) as text:
            return _copy(source, _blocks(source, text), staged)
    except UnicodeError as error:
        raise UserError(
            f"{source.name} is neither Parquet nor text in the encoding {encoding}.",
            source.hint("--KIND-encoding (such as cp1252), or --encoding for both tables"),
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{source.name} is a damaged gzip file: {error}.") from error


def _blocks(source: TableSource, text: IO[str]) -> Iterator[str]:
    size = lines = 0
    while block := text.read(BLOCK):
        rest = text.readline(LIMITS["characters in a line"] + 1)
        block += rest
        size, lines = size + len(block), lines + block.count("\n")
        check_limit(source.name, len(rest), "characters in a line")
        check_limit(source.name, size, "bytes")
        check_limit(source.name, lines - 1, "rows")
        if "\0" in block:
            line = lines + 1 - block.count("\n", block.index("\0"))
            raise UserError(
                f"{source.name}, line {line}, has a NUL character, so it is not plain text.",
                source.hint("--KIND-encoding utf-16-le if it is UTF-16, or remove the character"),
            )
        yield block.replace("\ufeff", "")


def _copy(source: TableSource, blocks: Iterator[str], staged: Path) -> tuple[Layout, int, str]:
    opening = next(blocks, "")
    # Excel takes the separator from such a line.
    opening = re.sub(r'\A"?sep=."?(?=\n)', "", opening)
    if rewrite := find_rewrite(source, opening):
        opening, blocks = rewrite(opening), map(rewrite, blocks)
        source = replace(source, dialect=replace(source.dialect, separator="\t"))
    lines = opening.split("\n")
    # Comments and empty lines do not use up the sample.
    lead = next((n for n, line in enumerate(lines) if line[:1] not in ("", "#", "%")), 0)
    sample = lines[: lead + (source.dialect.skip or 0) + HEAD_LINES]
    layout = find_layout(source, [line + "\n" for line in sample])
    check_limit(source.name, layout.fields, "columns")
    mark, top = layout.separator, layout.first.line - 1
    comments = sum(line.startswith(("#", "% ")) for line in lines[:top])
    preamble = "\n".join(lines[:top])
    lines[:top] = [""] * top
    if layout.row_names:
        lines[top] = f'""{mark}{lines[top]}'
    if layout.header:
        lines[top] = re.sub(r"^ *[#%]+ *(?=\w)", "", lines[top])

    edge_list = mark == " " or (mark == "\t" and not layout.header)
    if edge_list and source.dialect.comments:
        _check_hashes(source, opening)
    comment = re.compile(
        r"^ *#.*" if edge_list else rf'^#(?: [^"\n]*|[^"\n{re.escape(mark)}]*)$', re.MULTILINE
    )
    separators = 0
    with staged.open("w", encoding="utf-8", newline="\n") as out:
        for block in chain(["\n".join(lines)], blocks):
            if source.dialect.comments and "#" in block:
                if edge_list:
                    _check_hashes(source, block)
                block, found = comment.subn("", block)
                comments += found
                if mark == " ":
                    block = re.sub(r'[ \t]#(?: [^"\n]*)?$', "", block, flags=re.MULTILINE)
            block = _single_spaced(block) if mark == " " else block
            separators += block.count(mark)
            check_limit(source.name, separators, "cells")
            out.write(block)
        out.write(f"\n{END_MARK}\n")
    return layout, comments, preamble


def _check_hashes(source: TableSource, block: str) -> None:
    """Where '#tag' is a value, a line that starts with one may not be a comment."""
    starts = re.search(r"^#[^\s#].*", block, re.MULTILINE)
    if starts and re.search(r"^(?!# )\S+[ \t]+#[^\s#]", block, re.MULTILINE):
        raise UserError(
            f"{source.name}: '{starts[0][:60]}' could be a comment or a row of ids with #.",
            source.hint("--no-comments, or put a space after the # of each comment"),
        )


def _single_spaced(block: str) -> str:
    block = block.replace("\t", " ")
    if "  " in block:
        block = re.sub(r'("[^"\n]*")|( ) +', r"\1\2", block)
    return block.replace("\n ", "\n").replace(" \n", "\n").strip(" ")
