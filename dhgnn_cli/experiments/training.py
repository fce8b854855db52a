"""`train`: one recipe over splits, summarised."""

from dataclasses import replace
from typing import Any

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.splits import parse_splits
from dhgnn_cli.experiments.assessment import assess
from dhgnn_cli.experiments.auto import choose_recipe
from dhgnn_cli.experiments.lab import Lab, finished
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.reporting.selection import common_metric
from dhgnn_cli.reporting.statistics import missing_scores, summarise, summarise_scores
from dhgnn_cli.runs.run import check_suits
from dhgnn_cli.store import RunRecord
from dhgnn_cli.tasks.node import FinalTask
from dhgnn_cli.tasks.registry import TASKS
from dhgnn_cli.training import distributed

RUN_FIELDS = ("id", "split", "seed", "best_epoch", "epochs", "epoch_ms", "seconds", "val", "test")


def train_splits(
    lab: Lab, graph: Graph, recipes: list[Recipe], splits: str | None = None, ensemble: int = 1
) -> dict[str, Any]:
    """The document that `train --json` prints."""
    task = TASKS[recipes[0].task]
    chosen = parse_splits(splits, task.split_count(graph))
    check_suits(recipes[0], graph)
    recipe = choose_recipe(lab, graph, recipes, chosen if ensemble == 1 else ())
    jobs = [lab.job(graph, recipe, split, ensemble) for split in chosen]
    records = finished(lab.run_all(f"{recipe.model} on {graph.name}", jobs, need_weights=True))
    if distributed.leads():
        lab.store.note_trained([record.id for record in records])
    references = _references(records)
    assessed = assess(lab, jobs, records) if task.has_labels else {}
    if alone := assessed.pop("features_only", None):
        references["features only"] = alone
    if task.has_labels and not recipe.is_network and FinalTask.suits(graph):
        final = replace(jobs[0], final=True)
        lab.run_all(f"{recipe.model}, final fit", [final], need_weights=True, quiet=True)
    first = records[0]
    document = {
        "dataset": graph.name,
        "task": recipe.task,
        "model": recipe.model,
        "recipe": recipe.name,
        "preset": recipe.preset,
        "protocol": first.protocol,
        "metric": common_metric(records),
        "ensemble": ensemble,
        "settings": recipe.settings,
        "departures": first.departures,
        "val": summarise(records, "val"),
        "test": summarise(records, "test"),
        "missing": missing_scores(records),
        "branches": summarise_scores(record.branches for record in records),
        "references": references,
        "runs": [_run(record) for record in records],
    }
    if recipe.members:
        document["members"] = {n: own for n in recipe.members if (own := _member(records, n))}
        document["left_out"] = {name: why for r in records for name, why in r.left_out.items()}
    return document | assessed


def _run(record: RunRecord) -> dict[str, Any]:
    optional = {name: own for name in ("inputs", "members") if (own := getattr(record, name))}
    return {name: getattr(record, name) for name in RUN_FIELDS} | optional


def _member(records: list[RunRecord], name: str) -> dict[str, Any] | None:
    if not (runs := [record.members[name] for record in records if name in record.members]):
        return None
    scores = {part: summarise_scores(run[part] for run in runs) for part in ("val", "test")}
    return {"weight": sum(run["weight"] for run in runs) / len(records), **scores}


def _references(records: list[RunRecord]) -> dict[str, Any]:
    names = dict.fromkeys(name for record in records for name in record.references)
    return {name: summarise_scores(r.references.get(name, {}) for r in records) for name in names}
