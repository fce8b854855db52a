"""The `dhgnn` program: its commands and the one error handler."""

import gc
import importlib
import os
import sys
from typing import Annotated

import typer

from dhgnn_cli import process
from dhgnn_cli.cli import render
from dhgnn_cli.cli.download_bar import show_downloads
from dhgnn_cli.errors import UserError
from dhgnn_cli.version import __version__

# Each module imports its engine inside `command`, so that --help stays instant.
COMMANDS = {
    "fetch": "fetch",
    "import": "import_tables",
    "generate": "generate",
    "list": "listing",
    "homophily": "homophily",
    "train": "train",
    "predict": "predict",
    "explain": "explain",
    "tune": "tune",
    "ablate": "ablate",
    "sweep": "sweep",
    "gates": "gates",
    "report": "report",
    "export": "export",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for name, module in COMMANDS.items():
    app.command(name)(importlib.import_module(f"dhgnn_cli.cli.{module}").command)


def show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Print the version.")
    ] = False,
) -> None:
    """Learning on directed, heterophilic graphs."""


def main(arguments: list[str] | None = None) -> None:
    render.tolerate_encodings()
    render.show_log_messages()
    show_downloads()
    try:
        app(arguments, prog_name="dhgnn")
    except UserError as error:
        render.error(error)
        sys.exit(2)
    except OSError as error:
        render.error(UserError(str(error), "Check the path, its permissions and the free space."))
        sys.exit(2)


def start() -> None:
    """The entry point: `main`, in a process that is ours to tune."""
    # Importing torch makes a million lasting objects, which the collector would walk many times.
    gc.set_threshold(200_000)
    # Beside another busy process, OpenMP's default spin of milliseconds slows an epoch tenfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    # Faulting in a large graph's tensors 4 kB at a time takes a third of its epoch.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    process.take_over()
    try:
        main()
    finally:
        gc.freeze()
