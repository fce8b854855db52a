"""What follows a node run's scores: its errors, and how far it is above the features alone."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.lab import Lab, finished
from dhgnn_cli.recipe import candidates
from dhgnn_cli.reporting.selection import best_by_validation
from dhgnn_cli.reporting.statistics import critical_t, summarise
from dhgnn_cli.runs.job import Job
from dhgnn_cli.store import Analysis, RunRecord, slug
from dhgnn_cli.tasks.errors import Tested, describe_errors
from dhgnn_cli.tasks.labels import NodeTarget
from dhgnn_cli.tasks.node import NodeTask
from dhgnn_cli.training import distributed

# Our models without the graph, each with its recipe.
WITHOUT_GRAPH = {"trees": "own-columns", "mlp": "default"}
BLOCKS = 10


def assess(lab: Lab, jobs: list[Job], records: list[RunRecord]) -> dict[str, Any]:
    """The keys that `train --json` gains: `errors`, `features_only` and `graph_adds`."""
    graph, recipe, first = jobs[0].graph, jobs[0].recipe, records[0]
    has_columns = bool(graph.columns) or graph.features.shape[1] > 0
    # The models without the graph have no mini-batches, so a graph that needs them goes without.
    batches = any(key.endswith("batch_size") and size for key, size in recipe.settings.items())
    compares = (recipe.name == "auto" or recipe.members) and has_columns and not batches
    if not (compares or graph.imported) or not distributed.leads():
        return {}
    found: dict[str, Any] = {}
    tested = _tested(lab, jobs, records)
    if compares:
        with suppress(UserError):
            own_jobs, own = _without_graph(lab, jobs)
            found["features_only"] = summarise(own, "test")
            gain = graph_adds(jobs[0], tested, _tested(lab, own_jobs, own))
            found["graph_adds"] = gain and {"model": own[0].model, **gain}
    if graph.imported:
        found["errors"] = describe_errors(graph, tested)
        about = {"dataset": graph.name, "data_hash": graph.hash, "task": recipe.task}
        about |= {"model": recipe.model, "recipe": recipe.name, "metric": first.metric}
        result = about | {"runs": [r.id for r in records], "splits": [r.split for r in records]}
        name = slug(graph.name, recipe.model, first.group[:6])
        lab.store.save_analysis(Analysis("errors", name, result | found))
    return found


def graph_adds(job: Job, ours: list[Tested], theirs: list[Tested]) -> dict[str, float] | None:
    """The mean lead over splits, with a 95% interval.

    Splits share nodes, so their spread says too little. The uncertainty comes from the nodes: a
    jackknife over blocks of one test set, narrowed for the number of different nodes tested in all.
    """
    labels = job.graph.labels

    def lead(place: int, rows: Any) -> float | None:
        target: NodeTarget = ours[place].target
        truth = labels[ours[place].nodes[rows]]
        if not len(truth):
            return None
        own, other = (target.score(runs[place].outputs[rows], truth) for runs in (ours, theirs))
        return None if own is None or other is None else own - other

    leads = {place: own for place in range(len(ours)) if (own := lead(place, ...)) is not None}
    if not leads:
        return None
    nodes = ours[place := min(leads)].nodes
    units = nodes if job.graph.groups is None else job.graph.groups[nodes]
    blocks = np.unique(units, return_inverse=True)[1] % BLOCKS
    partial = [own for b in range(BLOCKS) if (own := lead(place, blocks != b)) is not None]
    distinct = len(np.unique(np.concatenate([split.nodes for split in ours])))
    variance = (BLOCKS - 1) * np.var(partial) * len(nodes) / distinct
    mean, margin = (
        float(np.mean(list(leads.values()))),
        critical_t(BLOCKS - 1) * float(variance) ** 0.5,
    )
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


def _without_graph(lab: Lab, jobs: list[Job]) -> tuple[list[Job], list[RunRecord]]:
    """The model that validates best on one split, on all of them."""
    graph, task = jobs[0].graph, jobs[0].recipe.task
    recipes = {
        model: candidates(model, task, graph.name, name, {}, tables=graph.columns is not None)[0]
        for model, name in WITHOUT_GRAPH.items()
    }
    # In time the last split is the earliest, whose validation is no other split's future.
    split = jobs[-1 if graph.node_time is not None else 0].split
    trials = [lab.job(graph, recipe, split) for recipe in recipes.values()]
    outcomes = lab.run_all("Features only", trials, need_weights=True)
    done = [[outcome] for outcome in outcomes if isinstance(outcome, RunRecord)]
    best = best_by_validation(done or [finished(outcomes)])[0].model
    own = [replace(job, recipe=recipes[best], ensemble=1) for job in jobs]
    return own, finished(lab.run_all("Features only", own, need_weights=True, quiet=True))


def _tested(lab: Lab, jobs: list[Job], records: list[RunRecord]) -> list[Tested]:
    found = []
    for job, record in zip(jobs, records, strict=True):
        task, outputs = NodeTask(job.graph, job.split), lab.answers(job, record)["test"]
        found.append(Tested(task.split.test, outputs, record.calibration, task.target))
    return found
