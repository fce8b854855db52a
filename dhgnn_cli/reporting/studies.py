"""Tables of stored experiments: ablations (Table 4) and sweeps."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from dhgnn_cli.reporting import published
from dhgnn_cli.reporting.results import (
    METRICS,
    Results,
    graph_order,
    graph_title,
    leak_notes,
    model_title,
)
from dhgnn_cli.reporting.table import Cell, Table, quoted, score, setting, words
from dhgnn_cli.store import slug

TICK = "✓"
Label = tuple[str, ...]


@dataclass(frozen=True)
class Ablation:
    study: tuple[str, str, str]
    """Its kind, the model and the task."""
    dataset: str
    recipe: str
    metric: str
    scores: dict[Label, Cell]
    differences: dict[Label, Cell]


def ablation_tables(results: Results) -> list[Table]:
    studies = defaultdict(list)
    for ablation in results.read("ablate", _ablation):
        studies[ablation.study].append(ablation)
    order = sorted(studies, key=lambda study: (study[0] != "paper", study[2] != "node", study))
    return [_ablation_table(results, studies[study]) for study in order]


def _ablation(result: dict[str, Any]) -> Ablation:
    scores, differences = {}, {}
    for row in result["rows"]:
        label: Label = (str(row["label"]),)
        if result["study"] == "paper":
            label = _ticks([row["components"][key] for key in published.COMPONENTS])
        scores[label] = _score(row["test"], result, row["runs"])
        differences[label] = _difference(row["difference"])
    best = max(round(cell.value or 0, 2) for cell in scores.values())
    for label, cell in scores.items():
        if round(cell.value or 0, 2) == best:
            scores[label] = replace(cell, style="best")
    study = (result["study"], result["model"], result["task"])
    metric = METRICS.get(result["metric"], result["metric"])
    return Ablation(study, result["dataset"], result["recipe"], metric, scores, differences)


def _ablation_table(results: Results, ablations: list[Ablation]) -> Table:
    ablations.sort(key=lambda ablation: graph_order(ablation.dataset, ablation.recipe))
    kind, model, task = ablations[0].study
    paper = kind == "paper"
    quoting = results.with_published and ablations[0].study == ("paper", "dhgnn", "node")
    quoting = quoting and any(a.dataset in published.TABLE_4[0] for a in ablations)
    header = list(published.COMPONENTS.values()) if paper else ["Variant"]
    lead, columns = len(header), []
    for ablation in ablations:
        unit = "" if ablation.metric == "Accuracy" else f", {ablation.metric}"
        header += [f"{graph_title(ablation.dataset)} ({ablation.recipe}{unit})", "Difference"]
        columns += [ablation.scores, ablation.differences]
        if quoting:
            header.append("Published")
            columns.append(_published_ablation(ablation.dataset))
    labels = dict.fromkeys(label for ablation in ablations for label in ablation.scores)
    rows = [words(*label) + [column.get(label, Cell()) for column in columns] for label in labels]
    base = "the row above" if paper else "the first row, the whole recipe"
    notes = [
        "Test scores, mean ± standard deviation, with the recipe named beside each graph. A "
        f"difference is to {base}, paired by split, with its 95% interval in brackets.",
        *leak_notes(ablation.dataset for ablation in ablations),
    ]
    subject = "components" if paper else "extensions"
    title = f"Table 4: Ablation of {model_title(model)}'s {subject}, {task} task (%)"
    name = slug("table-4", subject, model, task)
    return Table(name, title, header, rows, notes, text_columns=lead, block_columns=6)


def _published_ablation(dataset: str) -> dict[Label, Cell]:
    return {
        _ticks([index < count for index in range(len(published.COMPONENTS))]): quoted(row[dataset])
        for count, row in enumerate(published.TABLE_4)
        if dataset in row
    }


def _ticks(present: list[bool]) -> Label:
    return tuple(TICK if on else "" for on in present)


def _score(spread: dict[str, float], result: dict[str, Any], runs: list[str]) -> Cell:
    return score(spread["mean"], spread["std"], len(result["splits"]), runs)


def _difference(difference: dict[str, Any] | None) -> Cell:
    if difference is None:
        return Cell()
    mean, low, high = (difference[key] for key in ("mean", "low", "high"))
    interval = "" if low is None else f" [{low:+z.2f}, {high:+z.2f}]"
    return Cell(f"{mean:+z.2f}{interval}")


def sweep_tables(results: Results) -> list[Table]:
    return results.read("sweep", _sweep_table)


def _sweep_table(result: dict[str, Any]) -> Table:
    dataset, keys, task = result["dataset"], result["keys"], result["task"]
    rows = []
    for cell in result["cells"]:
        values = (setting(cell["values"][key]) for key in keys)
        parts = (cell["val"], cell["test"])
        rows.append(
            words(model_title(cell["model"]), cell["recipe"], *values)
            + [_score(part, result, cell["runs"]) if part else Cell("failed") for part in parts]
        )
    metric = METRICS.get(result["metric"], result["metric"])
    title = f"Sweep of {' and '.join(keys)} on {graph_title(dataset)}, {task} task: {metric} (%)"
    header = ["Model", "Recipe", *keys, "Validation", "Test"]
    name = slug("sweep", dataset, task, *keys)
    return Table(name, title, header, rows, leak_notes([dataset]), text_columns=len(header) - 2)
