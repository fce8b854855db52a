"""A recipe is a model with every setting decided: found by name or read from a file, then checked.

A recipe file is flat YAML: settings, beside the optional keys in `RESERVED`. A shipped file holds
one such document per recipe.
"""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pydantic
import yaml

from dhgnn_cli.errors import UserError, raise_together, suggest
from dhgnn_cli.files import write_text
from dhgnn_cli.models.registry import canonical_model, model_class
from dhgnn_cli.settings import LinkSettings
from dhgnn_cli.shipped import matching, recipe_names

FORMAT = 1
RESERVED = ("format", "model", "task", "recipe", "datasets", "preset", "origin")


@dataclass(frozen=True)
class Recipe:
    model: str
    task: str
    name: str
    base: dict[str, Any]
    """The settings as the named recipe gives them."""
    changes: dict[str, Any] = field(default_factory=dict)
    preset: str | None = None
    """Which of `auto`'s candidates this is."""

    def __post_init__(self) -> None:
        self.validated()

    def validated(self) -> Any:
        return _validate(self.model, self.task, self.base | self.changes)

    @property
    def settings(self) -> dict[str, Any]:
        return self.validated().model_dump()

    @property
    def overrides(self) -> dict[str, Any]:
        """Those of `changes` that change anything."""
        schema, settings = settings_schema(self.model, self.task), self.settings
        before = {key: spec.default for key, spec in schema.model_fields.items()} | self.base
        return {key: settings[key] for key in self.changes if settings[key] != before[key]}

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        merged = self.changes | changes
        return Recipe(self.model, self.task, self.name, self.base, merged, self.preset)


@cache
def settings_schema(model: str, task: str) -> type[pydantic.BaseModel]:
    own = model_class(model).schema
    return (
        own if task == "node" else pydantic.create_model("Settings", __base__=(own, LinkSettings))
    )


def _validate(model: str, task: str, settings: dict[str, Any]) -> Any:
    if task not in model_class(model).tasks:
        raise UserError(f"{model} cannot do the {task} task.", "It learns from node labels.")
    schema = settings_schema(model, task)
    try:
        return schema(**settings)
    except pydantic.ValidationError as failure:
        problems = failure.errors()
    # Pydantic skips the checks between settings once any single one has failed.
    if faulty := {problem["loc"][0] for problem in problems if problem["loc"]}:
        try:
            schema(**{key: value for key, value in settings.items() if key not in faulty})
        except pydantic.ValidationError as failure:
            problems += failure.errors()
    raise_together([_explain(problem, model, task) for problem in problems])


def _explain(problem: Any, model: str, task: str) -> UserError:
    if not problem["loc"]:
        return UserError(problem["msg"].removeprefix("Value error, "))
    key = problem["loc"][0]
    if problem["type"] == "extra_forbidden":
        hint = suggest(key, settings_schema(model, task).model_fields)
        listing = f"See `dhgnn list --model {model} --task {task}`."
        return UserError(f"{model} has no setting '{key}' in the {task} task.", hint or listing)
    return UserError(f"{key}={problem['input']}: {problem['msg']}, for {model}.")


def parse_value(text: str) -> Any:
    """Pydantic turns text into numbers and booleans; only the absent value needs reading."""
    return None if text.strip().lower() in ("null", "") else text.strip()


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """`--set KEY=VALUE`; the last of a repeated key wins."""
    parts = [assignment.partition("=") for assignment in assignments or []]
    raise_together(
        [
            UserError(f"'{key}' has no value.", "Write KEY=VALUE.")
            for key, is_, _ in parts
            if not is_
        ]
    )
    return {key.strip().replace("-", "_"): parse_value(value) for key, _, value in parts}


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """PyYAML would silently keep the last of two equal keys."""
        keys = [str(key.value) for key, _ in node.value]
        if repeated := {key for key in keys if keys.count(key) > 1}:
            raise yaml.YAMLError(f"{', '.join(sorted(repeated))} appears more than once")
        return super().construct_mapping(node, deep)


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise UserError(f"Cannot read {path}: {error}", "Write one `key: value` a line.") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} holds no settings.", "Write one `key: value` a line.")
    return {str(key): value for key, value in content.items()}


def is_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def read_recipe_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"There is no recipe file {path}.", "Check the path given to --recipe.")
    document = read_mapping(path)
    if document.get("format", FORMAT) != FORMAT:
        raise UserError(
            f"{path} has format {document['format']}, and this release reads format {FORMAT}.",
            "Upgrade dhgnn.",
        )
    if "model" in document:
        document["model"] = canonical_model(str(document["model"]))
    return document


def write_recipe_file(path: Path, recipe: Recipe, origin: str) -> None:
    heading = {"format": FORMAT, "model": recipe.model, "task": recipe.task, "origin": origin}
    write_text(path, yaml.safe_dump(heading | recipe.settings, sort_keys=False))


def candidates(
    model: str, task: str, dataset: str, name: str | None, changes: dict[str, Any]
) -> list[Recipe]:
    """The recipe that `name` means: one, unless it is `auto` and there are presets to race."""
    if name is None:
        name = "tuned" if matching(model, task, dataset, "tuned") else "auto"
    if is_file(name):
        documents = [read_recipe_file(Path(name).expanduser())]
        for key, wanted in (("model", model), ("task", task)):
            if (found := documents[0].get(key, wanted)) != wanted:
                raise UserError(f"{name} is for the {key} {found}.", f"Add --{key} {found}.")
        name = f"{Path(name).stem}.yaml"
    else:
        name = name.lower()
        documents = matching(model, task, dataset, name)
        if not documents and name in ("auto", "default"):
            name, documents = "default", [{}]
    if not documents:
        names = {each for each in recipe_names(model) if matching(model, task, dataset, each)}
        raise UserError(
            f"{model} has no recipe '{name}' for the {task} task on {dataset}.",
            f"Use {', '.join(sorted(names | {'auto', 'default'}))} or a YAML file.",
        )
    return [
        Recipe(
            model,
            task,
            name,
            {key: value for key, value in document.items() if key not in RESERVED},
            changes,
            document.get("preset"),
        )
        for document in documents
    ]
