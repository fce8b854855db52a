"""What a command was asked to train, checked as a whole before any work."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dhgnn_cli.data.load import check_dataset
from dhgnn_cli.data.splits import parse_splits
from dhgnn_cli.errors import UserError, raise_together
from dhgnn_cli.models.registry import canonical_model, model_class, model_names
from dhgnn_cli.recipe import Recipe, candidates, is_file, parse_assignments, read_recipe_file


@dataclass(frozen=True)
class Request:
    dataset: str
    """As the user wrote it, for `load_graph`."""
    recipes: list[Recipe]
    """One, or the presets that `auto` races."""


def _listed(values: list[str]) -> list[str]:
    pieces = ([value] if Path(value).is_file() else value.split(",") for value in values)
    return list(dict.fromkeys(piece.strip() for several in pieces for piece in several))


def _changes_by_model(assignments: list[str] | None, models: list[str]) -> dict[str, Any]:
    """`MODEL.KEY` is for that model alone, and there wins over a plain `KEY`."""
    changes = parse_assignments(assignments)
    shared = {key: value for key, value in changes.items() if "." not in key}
    by_model = {model: dict(shared) for model in models}
    for key, value in changes.items():
        owner, dot, setting = key.partition(".")
        if not dot:
            continue
        if (model := canonical_model(owner)) not in by_model:
            raise UserError(f"--set changes {model}, which is not run.", f"Add --model {model}.")
        by_model[model][setting] = value
    return by_model


def check_requests(
    datasets: list[str],
    models: list[str] | None,
    task: str | None,
    recipe: str | None,
    assignments: list[str] | None,
    splits: str | None,
    data_dir: Path | None,
) -> list[Request]:
    """One per dataset and model. A recipe file supplies a model or task that was not named."""
    errors: list[UserError] = []

    def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except UserError as error:
            errors.append(error)

    document: dict[str, Any] = {}
    if recipe and is_file(recipe):
        document = attempt(read_recipe_file, Path(recipe).expanduser()) or {}
    task = str(task or document.get("task", "node"))
    if task not in ("node", "link"):
        raise UserError(f"{recipe} names the task '{task}'.", "The tasks are node and link.")
    wanted = _listed(models or [document.get("model", "dhgnn")])
    if "all" in wanted:
        wanted = [model for model in model_names() if task in model_class(model).tasks]
    names = {dataset: attempt(check_dataset, dataset, data_dir) for dataset in _listed(datasets)}
    known = dict.fromkeys(filter(None, [attempt(canonical_model, model) for model in wanted]))
    changes = attempt(_changes_by_model, assignments, list(known)) or {}
    attempt(parse_splits, splits, 1000)
    requests = [
        Request(
            dataset,
            attempt(candidates, model, task, name or dataset, recipe, changes.get(model, {})),
        )
        for dataset, name in names.items()
        for model in known
    ]
    raise_together(errors)
    return requests
