"""From a recipe, a split and a seed to a run record: the function behind every command."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dhgnn_cli import __version__
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.splits import link_split, node_split
from dhgnn_cli.errors import UserError
from dhgnn_cli.models.registry import model_class
from dhgnn_cli.ops.runtime import choose_device, computing, free_memory, reseed
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.store import RunRecord, digest
from dhgnn_cli.training import team
from dhgnn_cli.training.link import LinkTask
from dhgnn_cli.training.loop import Fit, OnEpoch, fit
from dhgnn_cli.training.node import NodeTask
from dhgnn_cli.training.task import Learner, Task
from dhgnn_cli.training.weights import Weights, collect_weights, kept_encoding

# Raise it when a task's splits, loss or metrics change, so that stored results are not reused.
TASK_REVISION = 1


@dataclass(frozen=True)
class Job:
    graph: Graph
    recipe: Recipe
    split: int
    seed: int = 0
    ensemble: int = 1
    device: str | None = None
    threads: int | None = None
    """None leaves the device or the threads to the machine that takes the job."""
    checkpoints: Path | None = None
    """A folder for the state of a long training."""

    @property
    def id(self) -> str:
        graph, recipe = self.graph, self.recipe
        model = [recipe.model, model_class(recipe.model).revision, recipe.name, recipe.settings]
        data = [graph.name, graph.hash, graph.metric, graph.class_names, recipe.task, TASK_REVISION]
        # Equal features under other column names or units need weights that record those.
        data += filter(None, [kept_encoding(graph)])
        return digest([*model, *data, self.split, self.seed, self.ensemble])


def build_task(job: Job) -> Task:
    graph, settings, device = job.graph, job.recipe.validated(), choose_device(job.device)
    kind = model_class(job.recipe.model)
    needed, free = kind.least_bytes(settings, graph.nodes), free_memory(device)
    if needed > free:
        batches = "batch_size" in type(settings).model_fields and not settings.batch_size
        raise UserError(
            f"Training needs at least {needed / 2**30:.1f} GB, and {free / 2**30:.1f} GB is free.",
            f"Use {'--batch-size 4096, or ' * batches}smaller --set hidden=… and --set layers=….",
        )
    if job.recipe.task == "node":
        return NodeTask(graph, node_split(graph, job.split), device)
    return LinkTask(graph, link_split(graph, job.split, settings.link_protocol), settings, device)


def train(
    job: Job, task: Task, member: int = 0, on_epoch: OnEpoch | None = None
) -> tuple[Learner, Fit]:
    """The result depends on the job's seed and split, and on nothing that ran before."""
    seeds = (job.seed, job.split, member)
    reseed(seeds, task.view.device)
    model = model_class(job.recipe.model)(job.recipe.validated(), task.view, task.outputs)
    learner = task.learner(model).to(task.view.device)
    if (prior := model.prior()) is not None:
        fit(task.learner(prior), task, seeds)
        with torch.no_grad():
            model.after_prior(task.view)
    checkpoint = job.checkpoints and job.checkpoints / f"{job.id}-{member}.safetensors"
    return learner, fit(learner, task, seeds, on_epoch, checkpoint)


def try_out(job: Job, on_epoch: OnEpoch | None = None) -> Fit:
    """For choosing among recipes: trains as `run` does, and never scores the test set."""
    with computing(job.threads):
        return train(job, build_task(job), 0, on_epoch)[1]


def run(job: Job, on_epoch: OnEpoch | None = None) -> tuple[RunRecord, Weights]:
    start, recipe = time.perf_counter(), job.recipe
    with computing(job.threads):
        task = build_task(job)
        environment = _environment(task.view.device)
        members = [train(job, task, member, on_epoch) for member in range(job.ensemble)]
        learners, (first, first_fit) = [learner for learner, _ in members], members[0]
        with torch.no_grad():
            evaluation = task.evaluate(learners)
            heads = enumerate(first.model.branch_names, start=1)
            branches = {name: task.validate(first, head)[0] for head, name in heads}
    record = RunRecord(
        id=job.id,
        dataset=job.graph.name,
        data_hash=job.graph.hash,
        statistics=job.graph.statistics(),
        task=recipe.task,
        protocol=task.protocol,
        model=recipe.model,
        revision=first.model.revision,
        recipe=recipe.name,
        overrides=recipe.overrides,
        settings=recipe.settings,
        departures=first.model.departures(first.model.settings),
        split=job.split,
        split_hash=task.split_hash,
        seed=job.seed,
        ensemble=job.ensemble,
        metric=task.metric,
        val=_rounded(evaluation.val),
        test=_rounded(evaluation.test),
        best_epoch=first_fit.best_epoch,
        epochs=first_fit.epoch,
        epoch_ms=round(first_fit.epoch_ms, 2),
        seconds=round(time.perf_counter() - start, 2),
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        environment=environment,
        branches=_rounded(branches),
        references={name: _rounded(scores) for name, scores in evaluation.references.items()},
        calibration=evaluation.calibration,
    )
    return record, collect_weights(learners, job.graph)


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in scores.items()}


def _environment(device: torch.device) -> dict[str, Any]:
    versions = {"dhgnn": __version__, "torch": str(torch.__version__), "numpy": np.__version__}
    where = {"device": str(device), "threads": torch.get_num_threads(), "processes": team.size()}
    return where | versions
