"""Results go to stdout, everything else to stderr. No text is ever read as Rich markup."""

import json
import logging
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dhgnn_cli.errors import UserError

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


def mean(summary: dict[str, float] | None) -> str:
    return "–" if summary is None else f"{summary['mean']:.2f}"


def spread(summary: dict[str, float] | None) -> str:
    """A single split has no spread to show."""
    return mean(summary) + (f" ± {summary['std']:.2f}" if summary and summary["std"] else "")


def setting(value: Any) -> str:
    """As --set takes it."""
    if isinstance(value, float):
        return f"{value:.3g}"
    return value if isinstance(value, str) else json.dumps(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1
) -> None:
    """The first `text_columns` are aligned left and the rest right."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, name in enumerate(header):
        justify: Any = "left" if index < text_columns else "right"
        grid.add_column(Text(name), justify=justify, overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    stdout.print(Text(title, style="bold"), soft_wrap=True)
    # Piped output has no width to fit, and a folded number is a misread waiting to happen.
    console = stdout if stdout.is_terminal else Console(width=10_000)
    console.print(grid)
    stdout.print()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_log_messages() -> None:
    """The engine never prints: it logs, and this shows what it logs."""
    logger = logging.getLogger("dhgnn_cli")
    logger.handlers = [_Notes()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
