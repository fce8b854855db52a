"""`--recipe auto`: a short race among a model's presets, judged on one split's validation set."""

import logging
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.lab import Lab
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.runs.job import Job
from dhgnn_cli.runs.run import try_out
from dhgnn_cli.store import digest
from dhgnn_cli.tasks.registry import TASKS
from dhgnn_cli.training import distributed

log = logging.getLogger(__name__)

RACE = {"epochs": 100, "patience": 30}


def choose_recipe(
    lab: Lab, graph: Graph, presets: list[Recipe], trained_next: Collection[int] = ()
) -> Recipe:
    """For a stack, each member's presets race.

    If the race's split is among `trained_next`, the winner's run goes on from where its race ended.
    """
    recipe = presets[0] if len(presets) == 1 else _race(lab, graph, presets, trained_next)
    winners = {}
    for name, own in recipe.member_presets.items():
        # A member that fails here fails again when it trains, and is then left out by name.
        with suppress(UserError):
            winners[name] = choose_recipe(lab, graph, own).preset
    return replace(recipe, winners=winners)


def _race(lab: Lab, graph: Graph, presets: list[Recipe], trained_next: Collection[int]) -> Recipe:
    task = TASKS[presets[0].task]
    # In time, only the earliest split's validation lies before every split's test period.
    split = task.split_count(graph) - 1 if task.in_time(graph, presets[0].validated()) else 0
    template = lab.job(graph, presets[0], split)
    if split in trained_next:
        template = replace(template, checkpoints=lab.checkpoints, leaves_checkpoint=True)
    jobs = [replace(template, recipe=_shortened(preset)) for preset in presets]
    # Kept so that a resumed command neither races again nor picks another winner.
    key = digest([job.id for job in jobs])
    if not (scores := distributed.agreed(lab.store.race(key))):
        waiting = iter((str(job.recipe.preset), job) for job in jobs)
        lab.progress.begin(f"Racing {len(jobs)} presets", len(jobs))
        for preset, outcome in lab.stream(try_out, lambda: next(waiting, None)):
            if isinstance(outcome, UserError):
                failure = outcome
                lab.progress.advance(f"{preset}: {outcome.message}")
            else:
                scores[preset] = outcome
                lab.progress.advance(f"{preset}: validation score {outcome:.2f}")
        if not scores:
            raise failure from None
        lab.store.save_race(key, scores)
    winner = max(presets, key=lambda preset: scores.get(str(preset.preset), -math.inf))
    if distributed.leads():
        _hand_on(jobs, jobs[presets.index(winner)], winner)
    standings = ", ".join(
        f"{p.preset} {scores[p.preset]:.2f}" for p in presets if p.preset in scores
    )
    log.info("auto chose the preset '%s' on validation (%s).", winner.preset, standings)
    return winner


def _hand_on(jobs: list[Job], won: Job, whole: Recipe) -> None:
    """The winner's checkpoint becomes that of its whole run, and the others are removed."""
    for job in jobs:
        left, wanted = job.checkpoint(), replace(job, recipe=whole).checkpoint()
        # There is none after a race that failed, or whose standings were stored.
        with suppress(FileNotFoundError):
            if left and wanted and job is won:
                left.replace(wanted)
            elif left:
                left.unlink()


def _shortened(preset: Recipe) -> Recipe:
    own = preset.settings
    return preset.changed({key: min(limit, own[key]) for key, limit in RACE.items() if key in own})
