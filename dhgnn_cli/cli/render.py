"""Results go to stdout, everything else to stderr. No text is ever read as Rich markup."""

import codecs
import io
import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dhgnn_cli.errors import UserError
from dhgnn_cli.metrics import METRICS

GUTTER = 3
PLAIN_SIGNS = str.maketrans(
    {"±": "+/-", "−": "-", "–": "-", "…": "...", "×": "x", "²": "2", "→": "->", "✓": "x", "†": "+"}
)
Column = tuple[str, ...]

stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)


def note(message: str) -> None:
    stderr.print(message, soft_wrap=True)


def say(message: str) -> None:
    stdout.print(message, soft_wrap=True)


def error(problem: UserError) -> None:
    stderr.print(Text.assemble(("Error: ", "bold red"), str(problem)), soft_wrap=True)


def as_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def mean(summary: dict[str, float] | None, metric: str = "accuracy") -> str:
    return "–" if summary is None else METRICS[metric].text(summary["mean"])


def spread(summary: dict[str, float] | None, metric: str = "accuracy") -> str:
    """A single split has no spread to show."""
    deviation = f" ± {METRICS[metric].text(summary['std'])}" if summary and summary["std"] else ""
    return mean(summary, metric) + deviation


def setting(value: Any) -> str:
    """As --set takes it."""
    if isinstance(value, float):
        return f"{value:.3g}"
    return value if isinstance(value, str) else json.dumps(value)


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1
) -> None:
    """The first `text_columns` are aligned left and the rest right.

    A folded number is a misread waiting to happen, so a table too wide for the terminal is cut into
    blocks, each under the text columns again. Piped output has no width to fit.
    """
    console = stdout if stdout.is_terminal else Console(width=10_000)
    columns = list(zip(header, *rows, strict=True))
    stdout.print(Text(title, style="bold"), soft_wrap=True)
    for block in _blocks(columns, text_columns, console.width):
        grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for index, (name, *_) in enumerate(block):
            justify: Any = "left" if index < text_columns else "right"
            grid.add_column(Text(name), justify=justify, overflow="fold")
        for row in list(zip(*block, strict=True))[1:]:
            grid.add_row(*map(Text, row))
        console.print(grid)
        stdout.print()


def _blocks(columns: list[Column], lead: int, room: int) -> Iterator[list[Column]]:
    def width(block: list[Column]) -> int:
        lines = ("\n".join(column).split("\n") for column in block)
        return sum(max(map(cell_len, texts)) + GUTTER for texts in lines) - GUTTER

    block = columns[: lead + 1]
    for column in columns[lead + 1 :]:
        if width([*block, column]) > room:
            yield block
            block = columns[:lead]
        block.append(column)
    yield block


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(PLAIN_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def tolerate_encodings() -> None:
    """A stream that is not UTF-8 gets our signs in ASCII, and other characters as escapes."""
    codecs.register_error("dhgnn", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="dhgnn")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_log_messages() -> None:
    """The engine never prints: it logs, and this shows what it logs."""
    logger = logging.getLogger("dhgnn_cli")
    logger.handlers = [_Notes()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
