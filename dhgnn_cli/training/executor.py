"""Where jobs run: in this process, side by side in others, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from dhgnn_cli import process
from dhgnn_cli.errors import UserError

CONNECT_SECONDS = 5


class InProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def _serve_parent(started: Any) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with started.get_lock():
        process.take_over(started.value)
        started.value += 1

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _join_cluster(addresses: list[str], dask_worker: Any) -> None:
    """Runs on each of Dask's workers, and numbers it among those of its machine."""
    own = dask_worker.address
    machine = own.rpartition(":")[0]
    process.take_over(sum(a.rpartition(":")[0] == machine and a < own for a in addresses))


@contextmanager
def open_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor and its number of workers. Dask sends a lost worker's job to another."""
    try:
        from distributed import Client
    except ImportError:
        hint = 'Install the extra from the project\'s folder: pip install ".[cluster]"'
        raise UserError("--cluster needs Dask's distributed package.", hint) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {address}: {error}",
            "Start one with `dask scheduler`, and give the address that it prints.",
        ) from None
    with client, warnings.catch_warnings():
        # Each job carries its graph, which is what lets any worker take it.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            hint = f"Start one with `dask worker {address} --nthreads 1`."
            raise UserError(f"The scheduler at {address} has no workers.", hint) from None
        addresses = list(client.nthreads())
        # A worker that is lost just now is Dask's to replace, like one that is lost later.
        client.run(_join_cluster, addresses, on_error="ignore")
        yield client.get_executor(pure=False), len(addresses)


@contextmanager
def open_workers(workers: int) -> Iterator[Executor]:
    if workers == 1:
        yield InProcess()
        return
    others = set(multiprocessing.active_children())
    # Neither OpenMP nor CUDA survives a fork.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _serve_parent, (context.Value("i", 0),))
    try:
        yield pool
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)
