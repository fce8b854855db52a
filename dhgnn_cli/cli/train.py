from functools import lru_cache
from typing import Annotated

import typer

from dhgnn_cli.cli import options, render
from dhgnn_cli.errors import UserError, raise_together


def command(
    dataset: Annotated[
        list[str] | None,
        typer.Option(help=f"{options.DATASET_HELP} Repeatable.", show_default="demo"),
    ] = None,
    task: options.Task = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help=f"{options.MODEL_HELP} Repeatable, or all.",
            show_default="stack on an imported graph without --recipe or --set, else dhgnn",
        ),
    ] = None,
    recipe: options.Recipe = None,
    changes: options.Set = None,
    splits: options.Splits = None,
    ensemble: Annotated[
        int, typer.Option(min=1, help="Models per split, whose probabilities are averaged.")
    ] = 1,
    batch_size: Annotated[
        int | None,
        typer.Option(
            min=1, help="Train DHGNN on sampled neighbourhoods of this many nodes or pairs."
        ),
    ] = None,
    undirected: options.Undirected = False,
    seed: options.Seed = 0,
    device: options.Device = None,
    threads: options.Threads = None,
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    runs_dir: options.RunsDir = options.DEFAULT_RUNS_DIR,
    data_dir: options.DataDir = None,
) -> None:
    """Train and test over splits; keep the results and weights."""
    from dhgnn_cli.cli.progress import live_lab
    from dhgnn_cli.cli.scores import show
    from dhgnn_cli.data.load import load_graph
    from dhgnn_cli.experiments.request import check_requests
    from dhgnn_cli.experiments.training import train_splits
    from dhgnn_cli.training import distributed

    changes = [*(changes or []), *([f"batch_size={batch_size}"] if batch_size else [])]
    requests = check_requests(
        dataset or ["demo"], model, task, recipe, changes, splits, data_dir, may_stack=True
    )
    if distributed.launched() and not all(
        r.recipes[0].settings.get("batch_size") for r in requests
    ):
        raise UserError("torchrun divides mini-batches among its processes.", "Add --batch-size.")
    load = lru_cache(1)(lambda name: load_graph(name, data_dir, undirected=undirected))
    results, failures = [], []
    with live_lab(runs_dir, seed, device, threads, workers, cluster) as lab:
        for request in requests:
            try:
                result = train_splits(lab, load(request.dataset), request.recipes, splits, ensemble)
            except UserError as error:
                if len(requests) == 1:
                    raise
                which = f"{request.recipes[0].model} on {request.dataset}"
                failures.append(UserError(f"{which}: {error.message}", error.hint))
                continue
            results.append(result)
            if not as_json and distributed.leads():
                show(result)
    if as_json and distributed.leads():
        several = {"results": results, "failures": [str(failure) for failure in failures]}
        render.as_json(results[0] if len(requests) == 1 else several)
    raise_together(failures)
