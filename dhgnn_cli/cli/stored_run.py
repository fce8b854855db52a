"""Finding the stored run that a command was asked to use."""

from functools import partial
from pathlib import Path

from dhgnn_cli.cli import render
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.load import check_dataset, load_graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.choice import best_runs, run_by_id, stored_recipes
from dhgnn_cli.models.estimator import Context
from dhgnn_cli.models.user_source import UserModel, find_model
from dhgnn_cli.runs.restore import Restored, restore
from dhgnn_cli.store import Store


def open_runs(
    dataset: str | None,
    task: str,
    model: str | None,
    run: str | None,
    average: bool,
    context: Context,
    runs_dir: Path,
    data_dir: Path | None,
) -> tuple[Graph, list[Restored]]:
    """The run that was named or else the best; with `average`, its recipe's other runs too."""
    store, found = Store(runs_dir), find_model(model) if model else None
    user_model, wanted = (found, found.name) if isinstance(found, UserModel) else (None, found)
    if run:
        record = run_by_id(store, run)
        name = dataset = dataset or record.dataset
        same = (r for r in store.records() if r.group == record.group) if average else [record]
        recipes = [[r for r in same if r.id == run or store.has_weights(r.id)]]
    else:
        name = check_dataset(dataset := dataset or "demo", data_dir)
        recipes = stored_recipes(store, name, task, wanted)
    for path, fault in store.damaged.items():
        render.note(f"Skipped {path}, which is damaged: {fault}.")
    if not recipes:
        raise UserError(
            f"{runs_dir} has no trained {model or 'model'} for the {task} task on {name}.",
            f"Check --task, or run: dhgnn train --dataset {dataset} --task {task}",
        )
    graph = load_graph(dataset, data_dir)
    on_graph = partial(restore, store, graph=graph, context=context, user_model=user_model)
    first, records, among = best_runs(recipes, graph, on_graph)
    if among > 1:
        record = first.record
        render.note(
            f"Of {among} recipes, {record.model} ({record.recipe}) has the best validation"
            f" {record.metric}."
        )
    return graph, [first, *map(on_graph, records[1:] if average else ())]
