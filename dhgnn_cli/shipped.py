"""The recipes inside the package: one YAML file per model, one document per recipe."""

from functools import cache
from importlib import resources
from typing import Any

import yaml


@cache
def shipped(model: str) -> list[dict[str, Any]]:
    source = resources.files("dhgnn_cli.recipes") / f"{model}.yaml"
    return list(yaml.safe_load_all(source.read_bytes())) if source.is_file() else []


def recipe_names(model: str) -> list[str]:
    return list(dict.fromkeys(document["recipe"] for document in shipped(model)))


def matching(model: str, task: str, dataset: str, name: str) -> list[dict[str, Any]]:
    """Documents for this dataset or, failing those, the ones for any dataset."""
    named = [d for d in shipped(model) if d["recipe"] == name and d.get("task", task) == task]
    own = [document for document in named if dataset in document.get("datasets", ())]
    return own or [document for document in named if "datasets" not in document]
