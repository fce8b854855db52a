from functools import lru_cache
from typing import Annotated, Any

import typer

from dhgnn_cli.cli import options, render
from dhgnn_cli.errors import UserError, raise_together


def command(
    dataset: Annotated[
        list[str] | None,
        typer.Option(help=f"{options.DATASET_HELP} Repeatable.", show_default="demo"),
    ] = None,
    task: options.Task = None,
    model: options.Models = None,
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
    from dhgnn_cli.data.load import load_graph
    from dhgnn_cli.experiments.request import check_requests
    from dhgnn_cli.experiments.training import train_splits
    from dhgnn_cli.training import team

    changes = [*(changes or []), *([f"batch_size={batch_size}"] if batch_size else [])]
    requests = check_requests(dataset or ["demo"], model, task, recipe, changes, splits, data_dir)
    if team.launched() and not all(r.recipes[0].settings.get("batch_size") for r in requests):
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
            if not as_json and team.leads():
                _show(result)
    if as_json and team.leads():
        several = {"results": results, "failures": [str(failure) for failure in failures]}
        render.as_json(results[0] if len(requests) == 1 else several)
    raise_together(failures)


def _show(result: dict[str, Any]) -> None:
    metrics, references = list(result["test"]), result["references"]
    recipe = result["recipe"] + (f": {result['preset']}" if result["preset"] else "")
    render.table(
        f"{result['model']} ({recipe}) on {result['dataset']}, {result['task']} task,"
        f" {render.counted(len(result['runs']), 'split')}",
        ["", "validation", "test"],
        (
            [m, render.spread(result["val"].get(m)), render.spread(result["test"][m])]
            for m in metrics
        ),
    )
    render.table(
        "For comparison, on the same test sets",
        ["", *(name.replace(" ", "\n", 1) for name in references)],
        ([m, *(render.mean(scores.get(m)) for scores in references.values())] for m in metrics),
    )
    if result["branches"]:
        scores = ", ".join(f"{name} {render.mean(s)}" for name, s in result["branches"].items())
        render.say(f"Each branch alone, validation {result['metric']}: {scores}.")
    if result["departures"]:
        render.say(f"Departs from the paper in: {', '.join(result['departures'])}.")
    if result["dataset"] in ("chameleon", "squirrel"):
        render.say(
            "This graph's duplicate nodes leak between training and test:"
            f" see also --dataset {result['dataset']}-filtered."
        )
