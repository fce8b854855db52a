"""`dhgnn generate`"""

from typing import Annotated

from typer import Argument, Option

from dhgnn_cli.cli import options, render
from dhgnn_cli.cli.fetch import show_statistics


def command(
    name: Annotated[str, Argument(help="The new dataset's name.")],
    nodes: Annotated[int, Option(help="How many nodes.")],
    degree: Annotated[float, Option(help="Edges per node: the mean out-degree.")],
    features: Annotated[int, Option(help="How many features.")],
    classes: Annotated[int, Option(help="How many classes, all of one size.")] = 5,
    homophily: Annotated[float, Option(help="The share of edges within a class.")] = 0.2,
    skew: Annotated[float, Option(help="From 0 (even degrees) to 1 (heavy-tailed).")] = 0.0,
    sparse: Annotated[
        bool, Option("--sparse/--dense", help="Binary bag-of-words or Gaussian features.")
    ] = False,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same graph.")] = 0,
    force: Annotated[bool, Option("--force", help="Replace a dataset of this name.")] = False,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
) -> None:
    """Make a synthetic directed block-model dataset."""
    from dhgnn_cli.data.storage import check_name, save_graph
    from dhgnn_cli.data.synthetic import BlockModel, generate

    model = BlockModel(nodes, degree, features, classes, homophily, skew, sparse, seed)
    graph = generate(check_name(name, data_dir, force), model)
    path = save_graph(graph, data_dir, force=force)
    summary = {"dataset": graph.name, **graph.statistics(), "path": str(path)}
    if as_json:
        render.as_json(summary)
    else:
        show_statistics([summary])
    render.note(f"Saved {path}. Train on it with: dhgnn train --dataset {graph.name}")
