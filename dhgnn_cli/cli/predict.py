from pathlib import Path
from typing import Annotated

from typer import Option

from dhgnn_cli.cli import options, render


def command(
    out: Annotated[Path, Option(help="A .csv or .parquet file to write.")],
    dataset: options.RunDataset = None,
    task: options.Task = None,
    model: options.RunModel = None,
    run: options.Run = None,
    average: Annotated[
        bool, Option("--average", help="Average the models of all the recipe's stored splits.")
    ] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column p_CLASS for each class.")
    ] = False,
    rank: Annotated[
        str | None,
        Option(metavar="CLASS", help="List the unlabelled nodes, likeliest of this class first."),
    ] = None,
    pairs: Annotated[Path | None, Option(help="Score these source and target ids.")] = None,
    top: Annotated[
        int | None,
        Option("--top-k", min=1, max=1000, help="New links per node.", show_default="10"),
    ] = None,
    embeddings: Annotated[bool, Option("--embeddings", help="Write the nodes' vectors.")] = False,
    device: options.Device = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
    runs_dir: options.RunsDir = options.DEFAULT_RUNS_DIR,
    data_dir: options.DataDir = None,
) -> None:
    """Write predictions, link scores or embeddings from a trained run, under your own ids."""
    from dhgnn_cli.export import check_destination, write_columns
    from dhgnn_cli.files import refuse_to_replace

    check_destination(out)
    refuse_to_replace(out, [pairs])

    from dhgnn_cli.cli.stored_run import open_runs
    from dhgnn_cli.data.storage import check_output
    from dhgnn_cli.experiments.predict import check_wanted, predict
    from dhgnn_cli.models.estimator import Context
    from dhgnn_cli.tasks.base import Wanted

    wanted = Wanted(pairs, top, embeddings, probabilities, rank)
    check_wanted(wanted, average)
    name = str(task or ("link" if pairs or top else "node"))
    context = Context(device=device, threads=threads)
    graph, runs = open_runs(dataset, name, model, run, average, context, runs_dir, data_dir)
    check_output(out, graph, data_dir)
    columns = predict(graph, runs, wanted)
    write_columns(out, columns)
    rows, record = len(next(iter(columns.values()))), runs[0].record
    if as_json:
        about = {"dataset": graph.name, "task": record.task, "model": record.model}
        used = {"runs": [each.record.id for each in runs], "split": record.split}
        render.as_json(about | used | {"out": str(out), "rows": rows, "columns": list(columns)})
    else:
        source = f"{len(runs)} runs" if average else f"run {record.id}, split {record.split}"
        render.say(f"Wrote {rows:,} rows to {out} from {record.model} ({source}).")
