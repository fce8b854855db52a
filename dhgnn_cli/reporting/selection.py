"""Which runs fill which cell. Nothing here looks at a test score to choose."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum
from typing import Any, Literal, NamedTuple

from dhgnn_cli.reporting.results import Data, Results
from dhgnn_cli.store import RunRecord, Scores

CUSTOM = "custom"

BySplit = dict[tuple[int, str], float]
"""A score for each (split, split hash)."""


class Column(NamedTuple):
    data: Data
    task: str
    protocol: str


class Row(NamedTuple):
    model: str
    recipe: str
    ensemble: int = 1


@dataclass(frozen=True)
class Entry:
    runs: list[RunRecord]
    """Of one group, oldest first."""
    rivals: int
    """How many other groups it was chosen over."""


Grid = dict[Column, dict[Row, Entry]]


def select(results: Results) -> Grid:
    studied = set().union(
        *results.read("ablate", lambda result: _run_ids(result["rows"])),
        *results.read("sweep", lambda result: _run_ids(result["cells"])),
    )
    candidates: dict[tuple[Column, Row], list[list[RunRecord]]] = defaultdict(list)
    for runs in pool(results.records):
        # Equal settings are one group, whatever the recipe was called when each split ran.
        names = {r.recipe for r in runs if not r.overrides and not r.recipe.endswith(".yaml")}
        if not names and all(run.overrides and run.id in studied for run in runs):
            continue
        run = runs[0]
        column = Column(Data(run.dataset, run.data_hash), run.task, run.protocol)
        for name in names or [CUSTOM]:
            candidates[column, Row(run.model, name, run.ensemble)].append(runs)
    grid: Grid = defaultdict(dict)
    for (column, row), groups in candidates.items():
        revision = max(runs[0].revision for runs in groups)
        current = [runs for runs in groups if runs[0].revision == revision]
        grid[column][row] = Entry(best_by_validation(current), len(current) - 1)
    return grid


def pool(records: Iterable[RunRecord]) -> list[list[RunRecord]]:
    """The records by group, with the newest of each (split, seed). Give them oldest first."""
    groups: dict[str, dict[tuple[int, int], RunRecord]] = defaultdict(dict)
    for record in records:
        groups[record.group][record.split, record.seed] = record
    return [sorted(runs.values(), key=lambda run: run.created) for runs in groups.values()]


def by_split(scored: Iterable[tuple[RunRecord, Scores]], metric: str) -> BySplit:
    """Seeds are averaged first, so that a split with more of them weighs no more."""
    values = defaultdict(list)
    for run, scores in scored:
        if metric in scores:
            values[run.split, run.split_hash].append(scores[metric])
    return {split: fsum(seeds) / len(seeds) for split, seeds in values.items()}


def scores_of(runs: list[RunRecord], part: Literal["val", "test"], metric: str) -> BySplit:
    return by_split(((run, getattr(run, part)) for run in runs), metric)


def best_by_validation(groups: list[list[RunRecord]]) -> list[RunRecord]:
    """The group with the most splits holds until one beats it on the splits that they share.

    Two that share none are compared by their own means.
    """
    if len(groups) == 1:
        return groups[0]
    metric = groups[0][0].metric
    scored = [(scores_of(runs, "val", metric), runs) for runs in groups]
    scored.sort(key=lambda pair: (len(pair[0]), pair[1][-1].created), reverse=True)
    best, holder = scored[0]
    for scores, runs in scored[1:]:
        shared = scores.keys() & best.keys()
        if scores and _mean(scores, shared) > _mean(best, shared) + 1e-9:
            best, holder = scores, runs
    return holder


def _mean(scores: BySplit, shared: set[tuple[int, str]]) -> float:
    values = [scores[split] for split in shared or scores]
    return fsum(values) / len(values)


def _run_ids(parts: list[dict[str, Any]]) -> set[str]:
    return {run for part in parts for run in part["runs"]}
