"""`train`: one recipe over splits, summarised."""

from typing import Any

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.splits import parse_splits, split_count
from dhgnn_cli.experiments.auto import choose_recipe
from dhgnn_cli.experiments.lab import Lab, finished
from dhgnn_cli.recipe import Recipe, candidates
from dhgnn_cli.reporting.statistics import summarise, summary
from dhgnn_cli.store import RunRecord, Scores
from dhgnn_cli.training import team

RUN_FIELDS = ("id", "split", "seed", "best_epoch", "epochs", "epoch_ms", "seconds", "val", "test")


def train_splits(
    lab: Lab, graph: Graph, recipes: list[Recipe], splits: str | None = None, ensemble: int = 1
) -> dict[str, Any]:
    """The document that `train --json` prints."""
    chosen = parse_splits(splits, split_count(graph, recipes[0].task))
    recipe = choose_recipe(lab, graph, recipes)
    jobs = [lab.job(graph, recipe, split, ensemble) for split in chosen]
    records = finished(lab.run_all(f"{recipe.model} on {graph.name}", jobs, need_weights=True))
    if team.leads():
        lab.store.note_trained([record.id for record in records])
    references = _summarise_each([record.references for record in records])
    # The features-only model has no mini-batches, so a graph that needs them goes without it.
    comparable = graph.features.shape[1] and not recipe.settings.get("batch_size")
    if recipe.name == "auto" and recipe.task == "node" and comparable:
        references["features only"] = summarise(_features_only(lab, graph, chosen), "test")
    first = records[0]
    return {
        "dataset": graph.name,
        "task": recipe.task,
        "model": recipe.model,
        "recipe": recipe.name,
        "preset": recipe.preset,
        "protocol": first.protocol,
        "metric": first.metric,
        "ensemble": ensemble,
        "settings": first.settings,
        "departures": first.departures,
        "val": summarise(records, "val"),
        "test": summarise(records, "test"),
        "branches": {name: summary(r.branches[name] for r in records) for name in first.branches},
        "references": references,
        "runs": [{name: getattr(record, name) for name in RUN_FIELDS} for record in records],
    }


def _features_only(lab: Lab, graph: Graph, splits: list[int]) -> list[RunRecord]:
    (mlp,) = candidates("mlp", "node", graph.name, "default", {})
    return finished(lab.run_all("Features only", [lab.job(graph, mlp, split) for split in splits]))


def _summarise_each(runs: list[dict[str, Scores]]) -> dict[str, Any]:
    return {
        name: {m: summary(run[name][m] for run in runs if m in run[name]) for m in scores}
        for name, scores in runs[0].items()
    }
