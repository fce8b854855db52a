from typing import Annotated, Any

from typer import Option

from dhgnn_cli.cli import options, render


def command(
    dataset: options.Dataset = "demo",
    task: options.Task = None,
    recipe: options.Recipe = None,
    changes: options.Set = None,
    splits: options.Splits = None,
    extensions: Annotated[
        bool, Option("--extensions", help="Undo each departure from the paper instead.")
    ] = False,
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
    """Add DHGNN's four parts one by one, as in the paper's Table 4."""
    from dhgnn_cli.cli.progress import live_lab
    from dhgnn_cli.cli.study import load_study, publish
    from dhgnn_cli.experiments.auto import choose_recipe
    from dhgnn_cli.experiments.grid import ablate
    from dhgnn_cli.experiments.request import check_requests

    requests = check_requests([dataset], ["dhgnn"], task, recipe, changes, splits, data_dir)
    graph, chosen = load_study(requests, splits, data_dir, undirected)
    with live_lab(runs_dir, seed, device, threads, workers, cluster) as lab:
        whole = choose_recipe(lab, graph, requests[0].recipes)
        analysis = ablate(lab, graph, whole, chosen, "extensions" if extensions else "paper")
    publish(runs_dir, analysis, as_json, _show)


def _difference(gap: dict[str, Any] | None) -> str:
    if gap is None:
        return ""
    interval = "" if gap["low"] is None else f" [{gap['low']:+.2f}, {gap['high']:+.2f}]"
    return f"{gap['mean']:+.2f}{interval}"


def _show(result: dict[str, Any]) -> None:
    rival = "the row above" if result["study"] == "paper" else "the whole recipe"
    render.table(
        f"{result['dataset']}, recipe {result['recipe']}: {result['metric']} over"
        f" {render.counted(len(result['splits']), 'split')}",
        ["", "validation", "test", f"test − {rival} [95%]"],
        (
            [
                row["label"],
                render.spread(row["val"]),
                render.spread(row["test"]),
                _difference(row["difference"]),
            ]
            for row in result["rows"]
        ),
    )
