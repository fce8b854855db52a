"""`--recipe auto`: a short race among a model's presets, judged on split 0's validation set."""

import json
import logging

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.lab import Lab
from dhgnn_cli.files import write_text
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.store import digest
from dhgnn_cli.training import team
from dhgnn_cli.training.run import try_out

log = logging.getLogger(__name__)

RACE = {"epochs": 100, "patience": 30}


def choose_recipe(lab: Lab, graph: Graph, presets: list[Recipe]) -> Recipe:
    if len(presets) == 1:
        return presets[0]
    jobs = [lab.job(graph, _shortened(preset), split=0) for preset in presets]
    # Kept so that a resumed command neither races again nor picks another winner.
    path = lab.store.root / "races" / f"{digest([job.id for job in jobs])}.json"
    try:
        scores = json.loads(path.read_bytes())
    except (OSError, ValueError):
        scores = {}
    if not (scores := team.agreed(scores)):
        waiting = iter((str(job.recipe.preset), job) for job in jobs)
        lab.progress.begin(f"Racing {len(jobs)} presets", len(jobs))
        for preset, outcome in lab.stream(try_out, lambda: next(waiting, None)):
            if isinstance(outcome, UserError):
                failure = outcome
                lab.progress.advance(f"{preset}: {outcome.message}")
            else:
                scores[preset] = outcome.score
                lab.progress.advance(f"{preset}: validation score {outcome.score:.2f}")
        if not scores:
            raise failure from None
        write_text(path, json.dumps(scores))
    winner = max(presets, key=lambda preset: scores.get(preset.preset, -1))
    standings = ", ".join(
        f"{p.preset} {scores[p.preset]:.2f}" for p in presets if p.preset in scores
    )
    log.info("auto chose the preset '%s' on validation (%s).", winner.preset, standings)
    return winner


def _shortened(preset: Recipe) -> Recipe:
    limits = {key: min(limit, preset.settings[key]) for key, limit in RACE.items()}
    return preset.changed(limits)
