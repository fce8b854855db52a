"""`fit`: the `train` command for one graph and one model."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike, fspath
from typing import Any

from dhgnn_cli.api.graphs import Folder, as_path, check_graph
from dhgnn_cli.api.keywords import in_keywords
from dhgnn_cli.api.result import Result
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError, raise_together
from dhgnn_cli.experiments.lab import open_lab
from dhgnn_cli.experiments.request import Mistakes, default_models, find_recipes
from dhgnn_cli.experiments.training import train_splits
from dhgnn_cli.store import MemoryStore, Store


@in_keywords()
def fit(
    graph: Graph,
    model: str | type | None = None,
    *,
    task: str | None = None,
    splits: str | int | Iterable[int] | None = None,
    recipe: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    ensemble: int = 1,
    device: str | None = None,
    threads: int | None = None,
    workers: int = 1,
    cluster: str | None = None,
    runs_dir: Folder = None,
) -> Result:
    """Train and test over splits, with the numbers that `dhgnn train` gives.

    Args:
        graph: From `load`, `from_tables`, `from_networkx` or `from_pyg`.
        model: A name from `dhgnn list`, `"FILE.py:Class"`, or a torch module's class,
            `Net(in_channels, out_channels, **settings)` with `forward(x, edge_index)`. By default
            the stack for a graph from tables, unless `recipe` or `settings` is given; else DHGNN.
        task: `"node"`, the default, or `"link"`.
        splits: Such as `0`, `"0-2"` or `[0, 3, 7]`. By default all.
        recipe: `"tuned"`, `"auto"`, `"paper"`, `"default"` or a YAML file.
        settings: Changes to the recipe, such as `{"epochs": 50}`.
        seed: Seeds weights and dropout, never the splits.
        ensemble: Models per split, whose probabilities are averaged.
        device: `"cpu"`, `"cuda"` or `"cuda:N"`. By default the best present.
        threads: Cores to use, over all workers. By default all.
        workers: Runs to train side by side. Above 1, a script needs `if __name__ == "__main__":`.
        cluster: The address of a Dask scheduler to send the runs to.
        runs_dir: Keep the runs here, where the commands find them, and reuse those already there.
            By default nothing is written.

    Example:
        >>> result = dhgnn.fit(dhgnn.load("demo"), splits="0-2", settings={"epochs": 50})
        >>> result.test["accuracy"].mean
    """
    check_graph(graph)
    mistakes, changes = Mistakes(), dict(settings or {})
    recipe = fspath(recipe) if recipe else None
    counts = {
        "ensemble": ensemble,
        "workers": workers,
        "threads": 1 if threads is None else threads,
    }
    for key, value in (counts | {"seed": seed}).items():
        if not isinstance(value, Integral) or value < (key != "seed"):
            mistakes.append(UserError(f"{key} must be a whole number from {int(key != 'seed')}."))
    models = default_models(graph.imported, recipe, changes) if model is None else [model]
    tables = graph.columns is not None
    found = find_recipes(graph.name, tables, models, task, recipe, changes, mistakes)
    raise_together(mistakes)
    if len(found) > 1:
        raise UserError("fit takes one model at a time.")
    store = Store(folder) if (folder := as_path(runs_dir)) else MemoryStore()
    device = device and str(device)
    with open_lab(
        store, seed=int(seed), device=device, threads=threads, workers=workers, cluster=cluster
    ) as lab:
        document = train_splits(lab, graph, found[0], _as_text(splits), int(ensemble))
    return Result.of(document, graph, store, lab.context, found[0][0].user_model)


def _as_text(splits: Any) -> str | None:
    if splits is None or isinstance(splits, str):
        return splits
    return ",".join(map(str, splits)) if isinstance(splits, Iterable) else str(splits)
