"""From a job to a run record: the function behind every command that trains."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from dhgnn_cli.compiling import compile_ahead
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.metrics import METRICS
from dhgnn_cli.models.estimator import Context, Estimator, FitSummary, OnEpoch
from dhgnn_cli.process import available_cores
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.runs.fingerprint import fingerprint
from dhgnn_cli.runs.job import Job
from dhgnn_cli.store import RunRecord, Scores
from dhgnn_cli.tasks.base import Task
from dhgnn_cli.tasks.node import FinalTask
from dhgnn_cli.tasks.registry import TASKS
from dhgnn_cli.tasks.target import Target
from dhgnn_cli.training import distributed
from dhgnn_cli.version import __version__
from dhgnn_cli.weights import Weights

NOT_CLASSES = {"number": "a number", "multi": "several labels"}
IN_UNITS = {name for name, metric in METRICS.items() if not metric.percent}


@dataclass(frozen=True)
class Run:
    record: RunRecord
    weights: Weights
    answers: dict[str, np.ndarray]
    """Its outputs on the validation and test sets, which a stack blends."""


def check_suits(recipe: Recipe, graph: Graph) -> None:
    kind = TASKS[recipe.task].target_kind(graph)
    if recipe.outline.needs_classes and kind in NOT_CLASSES:
        raise UserError(
            f"{recipe.model} needs classes, and the label of {graph.name} is {NOT_CLASSES[kind]}.",
            "Use another model.",
        )


def build_task(job: Job) -> Task:
    check_suits(job.recipe, job.graph)
    kind = FinalTask if job.final else TASKS[job.recipe.task]
    return kind(job.graph, job.split, job.recipe.validated())


def new_estimator(recipe: Recipe, target: Target, context: Context) -> Estimator:
    if (kind := recipe.method.estimator(recipe.task)) is None:
        from dhgnn_cli.training.link import LinkNetwork
        from dhgnn_cli.training.node import NodeNetwork

        kind = {"node": NodeNetwork, "link": LinkNetwork}[recipe.task]
    return kind(recipe.method, recipe.validated(), target, context)


def fit_estimator(
    job: Job, task: Task, copy: int = 0, on_epoch: OnEpoch | None = None
) -> tuple[Any, FitSummary]:
    """`copy` counts the models of an ensemble."""
    answers = {name: own for name, (_, own) in job.finished.items()}
    seeds, checkpoint = (job.seed, job.split, copy), job.checkpoint(copy)
    context = Context(
        seeds, job.device, job.threads, checkpoint, on_epoch, answers, job.leaves_checkpoint
    )
    if job.recipe.is_network and (job.threads or available_cores()) > 1:
        compile_ahead()
    estimator = new_estimator(job.recipe, task.problem.target, context)
    return estimator, estimator.fit(task.problem)


def try_out(job: Job, on_epoch: OnEpoch | None = None) -> float:
    """For choosing among recipes: the validation score. The test set is never scored."""
    summary = fit_estimator(job, build_task(job), 0, on_epoch)[1]
    return -summary.loss if summary.score is None else summary.score


def run(job: Job, on_epoch: OnEpoch | None = None) -> Run:
    start, recipe, task = time.perf_counter(), job.recipe, build_task(job)
    target, members = task.problem.target, [record for record, _ in job.finished.values()]
    # A stack's members are the ensembles.
    copies = [fit_estimator(job, task, n, on_epoch) for n in range(1 if members else job.ensemble)]
    (first, summary), questions = copies[0], task.questions()
    each = [estimator.answers(questions) for estimator, _ in copies]
    answers = {part: target.average([own[part] for own in each]) for part in questions}
    if not all(np.isfinite(outputs).all() for outputs in answers.values()):
        raise UserError(f"{recipe.model} predicts values that are not finite.")
    found = task.evaluate(answers)
    truth, temperature = task.problem.val_truth, found.calibration.get("temperature", 1)
    parts = {"val": found.val, "test": found.test}
    record = RunRecord(
        id=job.id,
        dataset=job.graph.name,
        data_hash=job.graph.hash,
        statistics=job.graph.statistics(),
        task=recipe.task,
        protocol=task.protocol,
        model=recipe.model,
        revision=recipe.revision,
        recipe=recipe.name,
        overrides=recipe.overrides,
        settings=recipe.settings,
        departures=[
            *recipe.method.departures(recipe.settings, job.graph.name),
            *summary.departures,
        ],
        split=job.split,
        split_hash=task.split_hash,
        seed=job.seed,
        ensemble=job.ensemble,
        metric=target.metric,
        val=_rounded(found.val.scores),
        test=_rounded(found.test.scores),
        best_epoch=summary.best_epoch,
        epochs=summary.epochs,
        epoch_ms=round(summary.epoch_ms, 2),
        seconds=round(time.perf_counter() - start + sum(m.seconds for m in members), 2),
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        environment=_environment(job) | summary.environment,
        branches=_rounded(summary.branches),
        references={name: _rounded(scores) for name, scores in found.references.items()},
        calibration=found.calibration,
        val_loss=target.loss(answers["val"][: len(truth)] / temperature, truth),
        task_revision=task.revision(job.graph),
        neutral=[key for key in recipe.settings if key not in recipe.identity],
        source=recipe.source,
        missing={part: scored.missing for part, scored in parts.items() if scored.missing},
        inputs=summary.inputs,
        members={m.model: _member(m, summary.shares[m.model]) for m in members},
        left_out=job.left_out,
        test_to_train=round(task.test_to_train, 4),
    )
    notes = fingerprint(job.graph, task.problem) | {"target": target.notes()}
    notes["tied_to_graph"] = first.tied_to_graph
    own = {str(n): estimator.weights() for n, (estimator, _) in enumerate(copies)}
    return Run(record, Weights(notes=notes).with_parts(own), answers)


def _member(record: RunRecord, share: float) -> dict[str, Any]:
    weight = round(float(share), 4)
    return {"run": record.id, "weight": weight, "val": record.val, "test": record.test}


def _rounded(scores: Scores) -> Scores:
    """An error in the label's units may be tiny, so it keeps its leading digits."""
    return {
        name: float(f"{value:.7g}") if name in IN_UNITS else round(float(value), 4)
        for name, value in scores.items()
    }


def _environment(job: Job) -> dict[str, Any]:
    where = {
        "device": "cpu",
        "threads": job.threads or available_cores(),
        "processes": distributed.size(),
    }
    return where | {"dhgnn": __version__, "numpy": np.__version__}
