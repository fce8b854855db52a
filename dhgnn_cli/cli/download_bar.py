"""A progress bar for downloads, fed by what the engine logs."""

import logging
from typing import TYPE_CHECKING, cast

from dhgnn_cli.cli import render
from dhgnn_cli.data.download import FINISHED, progress_log

if TYPE_CHECKING:
    from rich.progress import Progress


class _Bar(logging.Handler):
    progress: "Progress | None" = None

    def emit(self, record: logging.LogRecord) -> None:
        name, done, total = cast(tuple[str, int, int], record.args)
        if done == FINISHED:
            if self.progress:
                self.progress.stop()
            self.progress = None
        elif render.stderr.is_terminal:
            self.progress = self.progress or _start(name, total)
            self.progress.update(self.progress.task_ids[0], completed=done)


def _start(name: str, total: int) -> "Progress":
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (name, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=render.stderr, transient=True, redirect_stdout=False)
    progress.add_task(name, total=total or None)
    progress.start()
    return progress


def show_downloads() -> None:
    progress_log.handlers = [_Bar()]
    progress_log.setLevel(logging.DEBUG)
    progress_log.propagate = False
