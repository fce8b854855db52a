"""A report as GitHub-flavoured Markdown, padded so that it also reads in a terminal."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dhgnn_cli.reporting.table import Cell, ReportTable

# An underscore inside a word is no markup, and settings have many. Nor is a bracket that
# no link's address or label follows.
MARKUP = re.compile(r"[\\`*<>|&~$]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])")
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
STYLES = {None: "{}", "best": "**{}**", "second": "<u>{}</u>", "published": "*{}*"}


def document(tables: Sequence[ReportTable], figures: Mapping[str, str]) -> str:
    """`figures` maps a path without its suffix to a caption."""
    parts = []
    for table in tables:
        parts.append(f"## {_escape(table.title)}")
        parts += ["\n".join(_grid(block)) for block in table.blocks()]
        parts.append("\n".join(f"- {_escape(note)}" for note in table.all_notes()))
    for stem, caption in figures.items():
        parts += [f"## {_escape(caption)}", f"![Figure]({stem}.png)", f"[PDF]({stem}.pdf)"]
    return "\n\n".join(filter(None, parts)) + "\n"


def _grid(table: ReportTable) -> Iterator[str]:
    lines = [list(map(_escape, table.header)), *(list(map(_cell, row)) for row in table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lead = table.text_columns
    lines.insert(1, ["-" * (w - 1) + ("-" if i < lead else ":") for i, w in enumerate(widths)])
    for line in lines:
        cells = enumerate(zip(line, widths, strict=True))
        padded = (text.ljust(w) if i < lead else text.rjust(w) for i, (text, w) in cells)
        yield f"| {' | '.join(padded)} |"


def _cell(cell: Cell) -> str:
    return STYLES[cell.style].format(cell.shown if cell.value is not None else _escape(cell.shown))


def _escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", CONTROL.sub(" ", text))
