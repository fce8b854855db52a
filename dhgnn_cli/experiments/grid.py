"""Ablations and sweeps: lists of changes to a recipe, run on the same splits and seeds."""

import itertools
import logging
from typing import Any

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError, raise_together
from dhgnn_cli.experiments.lab import Lab, finished
from dhgnn_cli.models.dhgnn.settings import AS_PUBLISHED, DhgnnSettings
from dhgnn_cli.models.registry import model_class
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.recipe_files import parse_assignments, parse_value
from dhgnn_cli.reporting.statistics import paired_difference, summary
from dhgnn_cli.store import Analysis, RunRecord, digest, slug

log = logging.getLogger(__name__)

COMPONENTS = ("gates", "fusion", "branch_loss", "importance_loss")
LABELS = ("two GCNs", "+ resettable gates", "+ fusion", "+ branch loss", "+ importance loss")


def paper_rows(recipe: Recipe) -> dict[str, Recipe]:
    """Table 4. The last row is the recipe, with any of the four parts that it lacks restored."""
    s, ordinary = recipe.settings, DhgnnSettings()
    whole = {"gated": True, "fusion": "gated", "directions": "both"}
    whole |= {key: s[key] or getattr(ordinary, key) for key in ("branch_coef", "imp_coef")}
    branch_loss = whole | {"imp_coef": 0}
    # Without the branch loss, the stop-gradient would leave the encoders untrained.
    fusion = branch_loss | {"branch_coef": 0, "stop_gradient": False}
    gates = fusion | {"fusion": "sum"}
    gcn = gates | {"gated": False, "degree_exponent": s["degree_exponent"] or 0.5}
    changes = (gcn, gates, fusion, branch_loss, whole)
    return dict(zip(LABELS, map(recipe.changed, changes), strict=True))


def extension_rows(recipe: Recipe) -> dict[str, Recipe]:
    """The recipe, then the recipe with each of its departures from the paper undone."""
    departures = model_class("dhgnn").departures(recipe.validated())
    if not departures:
        raise UserError(f"The recipe '{recipe.name}' has no extension to take away.")
    undone = {f"without {key}": recipe.changed({key: AS_PUBLISHED[key]}) for key in departures}
    return {"whole recipe": recipe} | undone


def _run_grid(
    lab: Lab, title: str, graph: Graph, recipes: list[Recipe], splits: list[int]
) -> list[list[RunRecord | UserError]]:
    outcomes = lab.run_all(title, [lab.job(graph, r, split) for r in recipes for split in splits])
    return [outcomes[start : start + len(splits)] for start in range(0, len(outcomes), len(splits))]


def _scores(records: list[RunRecord], part: str) -> list[float]:
    """Of the splits on which the metric is defined, which are the same for every recipe."""
    scores = (getattr(record, part).get(record.metric) for record in records)
    return [score for score in scores if score is not None]


def _cell(records: list[RunRecord]) -> dict[str, Any]:
    values = {part: _scores(records, part) for part in ("val", "test")}
    scores = {part: summary(own) if own else None for part, own in values.items()}
    return {"runs": [record.id for record in records], **scores}


def ablate(lab: Lab, graph: Graph, recipe: Recipe, splits: list[int], study: str) -> Analysis:
    variants = paper_rows(recipe) if study == "paper" else extension_rows(recipe)
    runs = list(map(finished, _run_grid(lab, "Ablation", graph, list(variants.values()), splits)))
    rows = []
    for index, (label, variant) in enumerate(variants.items()):
        row = {"label": label, "overrides": variant.overrides, **_cell(runs[index])}
        rival = runs[index - 1 if study == "paper" else 0]
        for key, part in (("val_difference", "val"), ("difference", "test")):
            own = _scores(runs[index], part)
            row[key] = paired_difference(own, _scores(rival, part)) if index and own else None
        if study == "paper":
            row["components"] = {name: index > place for place, name in enumerate(COMPONENTS)}
        rows.append(row)
    result = {
        "dataset": graph.name,
        "task": recipe.task,
        "model": recipe.model,
        "recipe": recipe.name,
        "metric": runs[0][0].metric,
        "study": study,
        "splits": splits,
        "rows": rows,
    }
    return Analysis("ablate", slug(graph.name, recipe.task, study, _key(graph, [recipe])), result)


def parse_grid(vary: list[str]) -> list[dict[str, Any]]:
    """Every combination of one or two `KEY=A,B,…`."""
    axes = {
        key: list(dict.fromkeys(map(parse_value, (values or "").split(","))))
        for key, values in parse_assignments(vary).items()
    }
    if not 1 <= len(axes) == len(vary) <= 2:
        raise UserError("A sweep varies one setting, or two.", "Write --vary layers=2,4,8.")
    if "link_protocol" in axes:
        raise UserError("Scores under different protocols cannot be compared.", "Use --set.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def vary_recipes(recipes: list[Recipe], points: list[dict[str, Any]]) -> list[Recipe]:
    varied, errors = [], []
    for recipe, point in itertools.product(recipes, points):
        try:
            varied.append(recipe.changed(point))
        except UserError as error:
            errors.append(error)
    raise_together(errors)
    return varied


def sweep(
    lab: Lab, graph: Graph, recipes: list[Recipe], points: list[dict[str, Any]], splits: list[int]
) -> Analysis:
    """A point that fails on any split is left empty, and the others carry on."""
    varied, keys = vary_recipes(recipes, points), list(points[0])
    cells, metric = [], None
    for recipe, outcomes in zip(
        varied, _run_grid(lab, "Sweep", graph, varied, splits), strict=True
    ):
        values = {key: recipe.settings[key] for key in keys}
        try:
            records = finished(outcomes)
            metric = records[0].metric
        except UserError as error:
            log.info("%s with %s failed: %s", recipe.model, values, error.message)
            records = []
        cells.append(
            {"model": recipe.model, "recipe": recipe.name, "values": values} | _cell(records)
        )
    if metric is None:
        raise UserError("Every point of the sweep failed.")
    task = recipes[0].task
    result = {"dataset": graph.name, "task": task, "metric": metric, "splits": splits, "keys": keys}
    name = slug(graph.name, task, *(key.replace("_", "-") for key in keys), _key(graph, recipes))
    return Analysis("sweep", name, result | {"cells": cells})


def _key(graph: Graph, recipes: list[Recipe]) -> str:
    """So that a study of other recipes, or other data, does not replace this one."""
    return digest([graph.hash, *([recipe.model, recipe.identity] for recipe in recipes)])[:6]
