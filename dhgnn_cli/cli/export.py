"""`dhgnn export`"""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from dhgnn_cli.cli import options, render
from dhgnn_cli.metrics import counted


class TableFormat(StrEnum):
    csv = "csv"
    parquet = "parquet"


def command(
    out: Annotated[Path, Option(help="An .npz file, or a folder for tables.")],
    dataset: options.Dataset = "demo",
    task: Annotated[
        options.TaskName | None,
        Option(help="Whose splits to write.", show_default="node if there are labels"),
    ] = None,
    splits: options.Splits = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="The link_protocol, as for train."),
    ] = None,
    undirected: options.Undirected = False,
    table_format: Annotated[
        TableFormat | None, Option("--format", help="Of the tables.", show_default="csv")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace files, though never an input.")] = False,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
) -> None:
    """Write a graph with the splits that train uses, to score other code on the same work."""
    from dhgnn_cli.data.load import load_graph
    from dhgnn_cli.experiments.exporting import export_graph
    from dhgnn_cli.recipe_files import parse_assignments

    settings = parse_assignments(changes)
    graph = load_graph(dataset, data_dir, undirected=undirected)
    chosen = str(task or ("node" if graph.labelled.any() else "link"))
    suffix = table_format and f".{table_format}"
    done = export_graph(
        graph, out, chosen, splits, settings, suffix=suffix, force=force, data_dir=data_dir
    )
    again = ["dhgnn", "import", "NAME", *done.import_flags] if done.import_flags else None
    if as_json:
        about = {"dataset": graph.name, "task": chosen, "protocol": done.protocol}
        hashes = [{"split": n, "split_hash": found} for n, found in done.split_hashes.items()]
        files = {"files": list(map(str, done.files)), "import": again}
        return render.as_json(about | {"splits": hashes} | files)
    written = counted(len(done.split_hashes), f"{chosen} split")
    render.say(f"Wrote {graph.name} and {written} to {', '.join(map(str, done.files))}.")
    if again:
        render.say(f"To read it back: {shlex.join(again)}")
