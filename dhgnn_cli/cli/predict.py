from pathlib import Path
from typing import Annotated

from typer import Option

from dhgnn_cli.cli import options, render
from dhgnn_cli.errors import UserError


def command(
    out: Annotated[Path, Option(help="A .csv or .parquet file to write.")],
    dataset: options.RunDataset = None,
    task: options.Task = None,
    model: Annotated[str | None, Option(help="Only this model's runs.", show_default="any")] = None,
    run: options.Run = None,
    average: Annotated[
        bool, Option("--average", help="Average the models of all the recipe's stored splits.")
    ] = False,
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
    """Write classes, link scores or embeddings from a trained run, under your own ids."""
    from dhgnn_cli.export import check_destination, write_columns

    check_destination(out)
    if sum(map(bool, (pairs, top, embeddings))) > 1:
        raise UserError("--pairs, --top-k and --embeddings each write another table.", "Give one.")
    if embeddings and average:
        raise UserError("Different models' embeddings cannot be averaged.", "Drop --average.")
    if pairs and out.exists() and pairs.exists() and out.samefile(pairs):
        raise UserError(f"Writing to {out} would replace the pairs.", "Choose another --out.")

    from dhgnn_cli.data.load import check_dataset, load_graph
    from dhgnn_cli.experiments import predict
    from dhgnn_cli.experiments.trained import fellow_runs, newest_run, restore, run_by_id
    from dhgnn_cli.models.registry import canonical_model
    from dhgnn_cli.ops.runtime import choose_device, computing
    from dhgnn_cli.store import Store

    store, wanted = Store(runs_dir), str(task or ("link" if pairs or top else "node"))
    if run:
        record = run_by_id(store, run)
    else:
        name = check_dataset(dataset or "demo", data_dir)
        newest = newest_run(store, name, wanted, model and canonical_model(model))
        if newest is None:
            raise UserError(
                f"{runs_dir} has no trained {model or 'model'} for the {wanted} task on {name}.",
                f"Check --task, or run: dhgnn train --dataset {dataset or name} --task {wanted}",
            )
        record = newest
    if (pairs or top) and record.task != "link":
        raise UserError("--pairs and --top-k need a run of the link task.")
    graph = load_graph(dataset or record.dataset, data_dir)
    records, where = fellow_runs(store, record) if average else [record], choose_device(device)
    with computing(threads):
        runs = (restore(store, each, graph, where) for each in records)
        if embeddings:
            columns = predict.embeddings(graph, next(runs))
        elif record.task == "node":
            columns = predict.classes(graph, runs)
        elif pairs:
            from dhgnn_cli.data.tables.pairs import read_pairs

            asked = read_pairs(pairs, graph)
            columns = predict.pair_scores(graph, list(runs), asked)
        else:
            columns = predict.new_links(graph, list(runs), top or 10)
    write_columns(out, columns)
    rows, ids = len(next(iter(columns.values()))), [each.id for each in records]
    if as_json:
        about = {"dataset": graph.name, "task": record.task, "model": record.model, "runs": ids}
        render.as_json(about | {"out": str(out), "rows": rows, "columns": list(columns)})
    else:
        source = f"{len(ids)} runs" if average else f"run {record.id}, split {record.split}"
        render.say(f"Wrote {rows:,} rows to {out} from {record.model} ({source}).")
