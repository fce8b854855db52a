"""Live progress on stderr: a bar with the time left on a terminal, plain lines elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from rich import progress

from dhgnn_cli.cli import render
from dhgnn_cli.experiments.lab import Lab, Progress, open_lab
from dhgnn_cli.store import Store
from dhgnn_cli.training import distributed


class LiveProgress(Progress):
    def __init__(self) -> None:
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(bar_width=20),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[left]} {task.fields[status]}", markup=False),
            console=render.stderr,
            transient=True,
            refresh_per_second=4,
            disable=not render.stderr.is_terminal,
        )
        self._row = self.bar.add_task("", left="", status="")

    def begin(self, title: str, total: int) -> None:
        self._title, self._total, self._done, self._start = title, total, 0, time.monotonic()
        self.bar.reset(self._row, total=total, description=title, left="", status="")
        if total:
            self.bar.start()

    def epoch(self, epoch: int, score: float | None) -> None:
        best = "" if score is None else f", best {score:.2f}"
        self.bar.update(self._row, status=f"epoch {epoch}{best}")

    def advance(self, line: str) -> None:
        self._done += 1
        each = (time.monotonic() - self._start) / self._done
        left = f"{timedelta(seconds=round(each * (self._total - self._done)))} left"
        self.bar.update(self._row, completed=self._done, left=left)
        render.note(f"{self._title} [{self._done}/{self._total}, {left}] {line}")
        if self._done == self._total:
            self.bar.stop()


@contextmanager
def live_lab(
    runs_dir: Path,
    seed: int,
    device: str | None,
    threads: int | None,
    workers: int = 1,
    cluster: str | None = None,
) -> Iterator[Lab]:
    display = LiveProgress()
    try:
        with open_lab(
            Store(runs_dir),
            seed=seed,
            device=device,
            threads=threads,
            workers=workers,
            cluster=cluster,
            progress=display if distributed.leads() else None,
        ) as lab:
            yield lab
    except KeyboardInterrupt:
        render.note("Stopped. Finished runs are kept, and the same command carries on.")
        raise
    finally:
        if display.bar.live.is_started:
            display.bar.stop()
