"""`tune`: an Optuna search on validation scores. No test score is ever computed here.

This process alone talks to the study, and workers only train, so they need no shared disk. A trial
trains its splits in turn, and is pruned when it falls below the median of earlier trials.
"""

import math
import os
import statistics
import time
import warnings
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import optuna
from optuna.distributions import BaseDistribution
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial, TrialState

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.lab import Lab
from dhgnn_cli.experiments.space import holds
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.recipe_files import write_recipe_file
from dhgnn_cli.runs.job import Job
from dhgnn_cli.runs.run import build_task, try_out
from dhgnn_cli.store import Analysis, digest, slug
from dhgnn_cli.tasks.base import Problem
from dhgnn_cli.tasks.registry import TASKS

FORMAT = 1
STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}


@dataclass(eq=False)
class Attempt:
    trial: optuna.Trial
    recipe: Recipe
    scores: list[float] = field(default_factory=list)


class _AlreadyLocked:
    """Optuna's own lock file would outlive a kill, and stall the next start."""

    def acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


@dataclass
class Tuning:
    lab: Lab
    graph: Graph
    recipe: Recipe
    space: dict[str, BaseDistribution]
    splits: list[int]

    def __post_init__(self) -> None:
        if TASKS[self.recipe.task].in_time(self.graph, self.recipe.validated()):
            # A later split's validation period is an earlier one's future.
            self.splits = [max(self.splits)]
        elif self.graph.metric == "auc":
            self.splits = [s for s in self.splits if _has_score(self._problem(s))] or self.splits

    def _problem(self, split: int) -> Problem:
        return build_task(self.lab.job(self.graph, self.recipe, split)).problem

    @property
    def name(self) -> str:
        first = self.lab.job(self.graph, self.recipe, self.splits[0]).id
        key = digest([first, self.splits, repr(sorted(self.space.items())), FORMAT])[:6]
        return slug(self.graph.name, self.recipe.task, self.recipe.model, key)

    def run(self, trials: int, timeout: float | None, out: Path | None) -> Analysis:
        journal = self.lab.store.root / "studies" / f"{self.name}.log"
        journal.parent.mkdir(parents=True, exist_ok=True)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            with (
                filelock.FileLock(journal.with_suffix(".lock"), timeout=0),
                warnings.catch_warnings(
                    action="ignore", category=optuna.exceptions.ExperimentalWarning
                ),
            ):
                self._study = self._open(journal)
                self._search(trials, time.monotonic() + (timeout or math.inf))
                return self._conclude(out)
        except filelock.Timeout:
            raise UserError(
                "This search is already running in another command.",
                "Use --workers to run trials side by side.",
            ) from None

    def _open(self, journal: Path) -> optuna.Study:
        _drop_torn_line(journal)
        try:
            study = optuna.create_study(
                study_name=self.name,
                storage=JournalStorage(JournalFileBackend(str(journal), _AlreadyLocked())),  # type: ignore[arg-type]
                direction="maximize",
                pruner=optuna.pruners.MedianPruner(n_startup_trials=5),
                load_if_exists=True,
            )
        except (ValueError, KeyError, TypeError, AssertionError) as error:
            hint = "Remove its damaged line, or move it away to start the search anew."
            raise UserError(f"The study {journal} is damaged: {error}.", hint) from None
        study.set_user_attr("format", FORMAT)
        # A resumed search must not draw its first random trials again.
        seed = (self.lab.seed * 1_000_003 + len(study.trials)) % 2**32
        study.sampler = optuna.samplers.TPESampler(seed=seed, constant_liar=True)
        return study

    def _search(self, trials: int, deadline: float) -> None:
        study = self._study
        # Under the lock, a trial marked as running was cut off by a kill: it starts again.
        cut_off = deque(study.get_trials(states=[TrialState.RUNNING]))
        left = max(0, trials - len(self._finished()))
        ready: deque[Attempt] = deque()
        self.lab.progress.begin("Trials", left)

        def take() -> tuple[Attempt, Job] | None:
            nonlocal left
            while not ready and left and time.monotonic() < deadline:
                left -= 1
                trial = optuna.Trial(study, cut_off.popleft()._trial_id) if cut_off else self._ask()
                try:
                    ready.append(Attempt(trial, self._recipe_of(trial.params)))
                except UserError as error:
                    self._end(trial, TrialState.FAIL, error.message)
            if not ready:
                return None
            attempt = ready.popleft()
            split = self.splits[len(attempt.scores)]
            return attempt, self.lab.job(self.graph, attempt.recipe, split)

        for attempt, outcome in self.lab.stream(try_out, take):
            trial, scores = attempt.trial, attempt.scores
            if isinstance(outcome, UserError):
                self._end(trial, TrialState.FAIL, outcome.message)
                continue
            scores.append(outcome)
            mean = statistics.fmean(scores)
            with warnings.catch_warnings(action="ignore"):  # A restarted trial reports again.
                trial.report(mean, len(scores))
            if len(scores) == len(self.splits):
                self._end(trial, TrialState.COMPLETE, f"{mean:.2f}", mean)
            elif trial.should_prune():
                self._end(trial, TrialState.PRUNED, f"at {mean:.2f}")
            else:
                ready.append(attempt)

    def _ask(self) -> optuna.Trial:
        if self._study.get_trials(False, [TrialState.RUNNING, *STATES]):
            return self._study.ask(self.space)
        # The first trial is the recipe itself, even where it lies outside the space.
        settings = self.recipe.settings
        inside = {key: form for key, form in self.space.items() if holds(form, settings[key])}
        self._study.enqueue_trial({key: settings[key] for key in inside}, skip_if_exists=True)
        return self._study.ask(inside)

    def _recipe_of(self, params: dict[str, Any]) -> Recipe:
        return self.recipe.changed(_tidy(params))

    def _end(
        self, trial: optuna.Trial, state: TrialState, detail: str, value: float | None = None
    ) -> None:
        self._study.tell(trial, value, state)
        self.lab.progress.advance(f"trial {trial.number} {STATES[state]}: {detail}")

    def _finished(self) -> list[FrozenTrial]:
        return self._study.get_trials(deepcopy=False, states=list(STATES))

    def _conclude(self, out: Path | None) -> Analysis:
        trials = self._finished()
        complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
        if not complete:
            raise UserError("No trial was completed.", "Raise --trials, or narrow the space.")
        best, problem = self._study.best_trial, self._problem(self.splits[0])
        metric = problem.target.metric if _has_score(problem) else "negative loss"
        path = out or self.lab.store.root / "recipes" / f"{self.name}.yaml"
        splits = f"split{'s' * (len(self.splits) > 1)} {', '.join(map(str, self.splits))}"
        origin = (
            f"The best of {len(trials)} trials on {self.graph.name}: validation {metric}"
            f" {best.value:.2f} on {splits}."
        )
        heading = {"model": self.recipe.model, "task": self.recipe.task, "origin": origin}
        write_recipe_file(path, heading, self._recipe_of(best.params).settings)
        result = {
            "dataset": self.graph.name,
            "task": self.recipe.task,
            "model": self.recipe.model,
            "metric": metric,
            "splits": self.splits,
            "recipe_file": str(path),
            "best": _describe(best),
            "trials": [_describe(trial) for trial in trials],
            "importance": self._importance() if len(complete) > 2 else {},
        }
        return Analysis("tune", self.name, result)

    def _importance(self) -> dict[str, float]:
        evaluator = optuna.importance.PedAnovaImportanceEvaluator()
        with warnings.catch_warnings(action="ignore"):  # It warns that few trials say little.
            found = optuna.importance.get_param_importances(self._study, evaluator=evaluator)
        return {key: float(share) for key, share in found.items()}


def _has_score(problem: Problem) -> bool:
    guess = np.zeros((len(problem.val_truth), problem.target.width))
    return problem.target.score(guess, problem.val_truth) is not None


def _drop_torn_line(journal: Path) -> None:
    """A kill or a full disk may cut the last entry short, and the next would be joined to it."""
    if journal.exists():
        os.truncate(journal, journal.read_bytes().rfind(b"\n") + 1)


def _tidy(params: dict[str, Any]) -> dict[str, Any]:
    """Steps of 0.1 otherwise give 0.30000000000000004."""
    return {k: float(f"{v:.12g}") if isinstance(v, float) else v for k, v in params.items()}


def _describe(trial: FrozenTrial) -> dict[str, Any]:
    state, settings = STATES[trial.state], _tidy(trial.params)
    return {"number": trial.number, "state": state, "value": trial.value, "settings": settings}
