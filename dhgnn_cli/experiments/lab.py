"""The store, the executor and the progress display that a command's runs share."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import torch

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.ops.runtime import choose_device
from dhgnn_cli.process import available_cores
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.store import RunRecord, Store
from dhgnn_cli.training import team
from dhgnn_cli.training.executor import InProcess, open_cluster, open_workers
from dhgnn_cli.training.run import Job, run
from dhgnn_cli.training.weights import Weights, save_weights

log = logging.getLogger(__name__)
Key = TypeVar("Key", bound=Hashable)


class Progress:
    """Shows nothing; the command line has a subclass that does."""

    def begin(self, title: str, total: int) -> None:
        pass

    def epoch(self, epoch: int, score: float) -> None:
        pass

    def advance(self, line: str) -> None:
        pass


@dataclass
class Lab:
    store: Store
    seed: int = 0
    device: str | None = None
    threads: int | None = None
    """Per worker."""
    workers: int = 1
    executor: Executor = field(default_factory=InProcess)
    progress: Progress = field(default_factory=Progress)
    checkpoints: Path | None = None

    def job(self, graph: Graph, recipe: Recipe, split: int, ensemble: int = 1) -> Job:
        return Job(graph, recipe, split, self.seed, ensemble, self.device, self.threads)

    def stream(
        self, function: Callable[..., Any], take: Callable[[], tuple[Key, Job] | None]
    ) -> Iterator[tuple[Key, Any]]:
        """Keep every worker on a job from `take`; yield each key with its result or UserError.

        `take` is asked again after every result, and None means that it has nothing for now.
        """
        watch = (self.progress.epoch,) if isinstance(self.executor, InProcess) else ()
        running: dict[Future[Any], Key] = {}
        while True:
            while len(running) < self.workers and (taken := take()):
                running[self.executor.submit(function, taken[1], *watch)] = taken[0]
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), _outcome(future)

    def run_all(
        self, title: str, jobs: Iterable[Job], *, need_weights: bool = False
    ) -> list[RunRecord | UserError]:
        """Stored runs are reused, and each new one is stored as soon as it ends."""
        wanted = [(job.id, job) for job in jobs]
        outcomes: dict[str, RunRecord | UserError] = {}
        for run_id, _ in wanted:
            record = self.store.record(run_id)
            if record and (not need_weights or self.store.weights_path(run_id).exists()):
                outcomes[run_id] = record
        outcomes = team.agreed(outcomes)
        missing = {run_id: job for run_id, job in wanted if run_id not in outcomes}
        if outcomes:
            log.info("%s: %d of %d runs were already stored.", title, len(outcomes), len(wanted))
        self.progress.begin(title, len(missing))
        waiting = (
            (key, replace(job, checkpoints=self.checkpoints)) for key, job in missing.items()
        )
        for run_id, outcome in self.stream(run, lambda: next(waiting, None)):
            if isinstance(outcome, UserError):
                outcomes[run_id], line = outcome, outcome.message
            else:
                record, weights = outcome
                self._keep(record, weights)
                outcomes[run_id] = record
                line = (
                    f"validation {record.metric} {record.val[record.metric]:.2f} at epoch"
                    f" {record.best_epoch} of {record.epochs}, {record.seconds:.1f} s"
                )
            self.progress.advance(f"split {missing[run_id].split}: {line}")
        return [outcomes[run_id] for run_id, _ in wanted]

    def _keep(self, record: RunRecord, weights: Weights) -> None:
        if not team.leads():
            return
        save_weights(self.store.weights_path(record.id), weights)
        self.store.save_record(record)
        for path in self.checkpoints.glob(f"{record.id}-*") if self.checkpoints else ():
            path.unlink(missing_ok=True)


def finished(outcomes: Iterable[RunRecord | UserError]) -> list[RunRecord]:
    """The records, or the first failure raised: a mean over the lucky splits is no result."""
    records = []
    for outcome in outcomes:
        if isinstance(outcome, UserError):
            raise outcome
        records.append(outcome)
    return records


def _outcome(future: Future[Any]) -> Any:
    try:
        return future.result()
    except UserError as error:
        return error
    except BrokenExecutor:
        raise UserError(
            "A worker process was killed, most likely for lack of memory.",
            "Finished runs are kept: run the command again with fewer --workers.",
        ) from None
    except Exception as error:
        # Dask gives up on a job that took several workers down with it.
        killed = type(error).__name__ == "KilledWorker"
        # Torch reports a failed allocation on the CPU as a plain RuntimeError.
        refused = isinstance(error, RuntimeError) and "allocate" in str(error)
        if killed or refused or isinstance(error, MemoryError | torch.OutOfMemoryError):
            return UserError("Out of memory.", "Lower hidden or layers, or use fewer --workers.")
        raise


@contextmanager
def open_lab(
    store: Store,
    *,
    seed: int = 0,
    device: str | None = None,
    threads: int | None = None,
    workers: int = 1,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Lab]:
    """`threads` is the total that local workers divide; on a cluster, each worker's own."""
    if (cluster is not None) + (workers > 1) + team.launched() > 1:
        raise UserError("--workers, --cluster and torchrun cannot be combined.", "Use one.")
    # An unwritable folder should fail now, not after the first run.
    (store.root / "records").mkdir(parents=True, exist_ok=True)
    progress = progress or Progress()
    if cluster is not None:
        with open_cluster(cluster) as (executor, workers):
            yield Lab(store, seed, device, threads, workers, executor, progress)
        return
    each, checkpoints = max(1, (threads or available_cores()) // workers), store.root / "unfinished"
    with team.joined(str(choose_device(device))) as own, open_workers(workers) as executor:
        yield Lab(store, seed, own, each, workers, executor, progress, checkpoints)
