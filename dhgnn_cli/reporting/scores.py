"""Tables 2 and 3: test scores by model and graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from dhgnn_cli.reporting import published
from dhgnn_cli.reporting.results import (
    METRICS,
    Results,
    graph_order,
    leak_notes,
    model_title,
    position,
)
from dhgnn_cli.reporting.selection import (
    CUSTOM,
    BySplit,
    Column,
    Entry,
    Grid,
    Row,
    by_split,
    scores_of,
)
from dhgnn_cli.reporting.statistics import paired_difference, summary
from dhgnn_cli.reporting.table import Cell, Table, quoted, score, setting, words
from dhgnn_cli.store import slug

UNTRAINED, PUBLISHED, INCOMPARABLE = "untrained", "published", "published, not comparable"
STANDARD, DIRLINKBENCH = "standard", "dirlinkbench"
SPREAD = "Test scores, mean ± standard deviation over splits."

Cells = dict[Row, Cell]


class Line(NamedTuple):
    """A column of a finished table."""

    title: str
    cells: Cells


def node_tables(results: Results, grid: Grid) -> list[Table]:
    columns = _with_unmeasured(results, columns_of(grid, "node"), published.GRAPHS, "node", "")
    models = {row.model for column in columns for row in grid.get(column, {})}
    models.update(published.TABLE_2, published.RECORD_HOLDERS)
    lines, sources = [], defaultdict(list)
    for column in columns:
        entries, dataset = grid.get(column, {}), column.data.dataset
        metric = next((entry.runs[0].metric for entry in entries.values()), "accuracy")
        cells = _measured(entries, metric)
        if results.quotes(column.data):
            cells |= _quotes(published.TABLE_2, dataset, PUBLISHED)
            for model, (source, figures) in published.NODE_ACCURACY.items():
                if model in models and dataset in figures:
                    cells[Row(model, PUBLISHED)] = quoted(figures[dataset])
                    sources[source].append(model_title(model))
        unit = "" if metric == "accuracy" else f" ({METRICS.get(metric, metric)})"
        lines.append(Line(column_title(results, column, columns) + unit, cells))
    notes = _notes(results, grid, columns)
    if results.paper_graphs:
        notes += published.TABLE_2_NOTES
    for source, titles in sources.items():
        notes.append(f"Published {', '.join(dict.fromkeys(titles))}: from {source}.")
    title = "Table 2: Node classification accuracy (%)"
    return [_table("table-2", title, lines, notes)] if lines else []


def link_tables(results: Results, grid: Grid) -> list[Table]:
    measured = columns_of(grid, "link")
    columns = _with_unmeasured(results, measured, published.TABLE_3["dhgnn"], "link", STANDARD)
    lines, quoting = [], False
    for column in columns:
        cells = _measured(grid.get(column, {}), "accuracy")
        if results.quotes(column.data) and column.protocol == STANDARD:
            quotes = _quotes(published.TABLE_3, column.data.dataset, INCOMPARABLE)
            cells |= quotes
            quoting |= bool(quotes)
        lines.append(Line(column_title(results, column, columns), cells))
    notes = _notes(results, grid, columns) + [published.TABLE_3_NOTE] * quoting
    accuracy = _table("table-3", "Table 3: Link prediction accuracy (%)", lines, notes)
    return [accuracy, *(_link_metrics(results, grid, c) for c in measured)] if lines else []


def _link_metrics(results: Results, grid: Grid, column: Column) -> Table:
    data, _, protocol = column
    quoting = results.quotes(data) and (data.dataset, protocol) == ("cora-ml", DIRLINKBENCH)
    lines = []
    for metric, title in METRICS.items():
        if cells := _measured(grid[column], metric):
            quotes = _quotes(published.DIRLINKBENCH, metric, PUBLISHED) if quoting else {}
            lines.append(Line(title, cells | quotes))
    notes = _notes(results, grid, [column]) + [published.DIRLINKBENCH_NOTE] * quoting
    graph = results.title(data)
    title = f"Table 3, all metrics: {graph}, {protocol} protocol (%)"
    table = _table(slug("table-3", graph.lower(), protocol), title, lines, notes)
    return replace(table, block_columns=len(METRICS))


def columns_of(grid: Grid, task: str) -> list[Column]:
    return _in_order(column for column in grid if column.task == task)


def column_title(results: Results, column: Column, among: Sequence[Column]) -> str:
    shared = sum(other.data == column.data for other in among) > 1
    marked = shared or column.protocol == DIRLINKBENCH
    return results.title(column.data) + (f", {column.protocol}" if marked else "")


def _in_order(columns: Iterable[Column]) -> list[Column]:
    # DirLinkBench's columns go last, so that the paper's graphs stay side by side.
    return sorted(
        columns, key=lambda c: (c.protocol == DIRLINKBENCH, graph_order(*c.data, c.protocol))
    )


def _with_unmeasured(
    results: Results, columns: list[Column], figures: Iterable[str], task: str, protocol: str
) -> list[Column]:
    shown = (column.data for column in columns if column.protocol != DIRLINKBENCH)
    extra = [Column(data, task, protocol) for data in results.unmeasured(shown, figures)]
    return _in_order(columns + extra)


def _measured(entries: dict[Row, Entry], metric: str) -> Cells:
    scores = {row: scores_of(entry.runs, "test", metric) for row, entry in entries.items()}
    # Every run of a split stores the same untrained scores, so one run of each is enough.
    one_each = {
        (r.split, r.split_hash): r for e in entries.values() for r in e.runs if r.references
    }
    runs = one_each.values()
    for name in {name for run in runs for name in run.references}:
        scored = ((run, run.references.get(name, {})) for run in runs)
        scores[Row(name, UNTRAINED)] = by_split(scored, metric)
    cells = {}
    for row, values in scores.items():
        if values:
            ids = [run.id for run in entries[row].runs] if row in entries else []
            spread = summary(values.values())
            cells[row] = score(spread["mean"], spread["std"], len(values), ids)
    return cells | _leaders({row: cells[row] for row in cells if row.ensemble == 1}, scores)


def _leaders(cells: Cells, scores: dict[Row, BySplit]) -> Cells:
    """The best and second-best cells, marked. Cells that print alike share their place."""
    if len(cells) < 2:
        return {}
    printed = {row: round(cell.value or 0, 2) for row, cell in cells.items()}
    first, runner_up = sorted(cells, key=lambda row: (-printed[row], row))[:2]
    shared = scores[first].keys() & scores[runner_up].keys()
    pairs = ([scores[row][split] for split in shared] for row in (first, runner_up))
    clear = len(shared) > 1 and paired_difference(*pairs)["low"] > 0
    marked = {}
    for row, cell in cells.items():
        if printed[row] == printed[first]:
            marked[row] = replace(cell, style="best", within_noise=not clear)
        elif printed[row] == printed[runner_up]:
            marked[row] = replace(cell, style="second")
    return marked


def _quotes(figures: dict[str, dict[str, str]], key: str, label: str) -> Cells:
    return {Row(model, label): quoted(row[key]) for model, row in figures.items() if key in row}


def _table(name: str, title: str, lines: list[Line], notes: list[str]) -> Table:
    rows = sorted({row for line in lines for row in line.cells}, key=row_order)
    body = [words(*_labels(row)) + [line.cells.get(row, Cell()) for line in lines] for row in rows]
    header = ["Model", "Recipe", *(line.title for line in lines)]
    return Table(name, title, header, body, notes, text_columns=2)


def row_order(row: Row) -> tuple[Any, ...]:
    """As in the paper, which ends with DHGNN; a published row follows the measured ones."""
    quoted_only = row.recipe in (PUBLISHED, INCOMPARABLE)
    model = (row.model == "dhgnn", position(row.model, published.TABLE_2))
    recipe = (row.recipe == CUSTOM, position(row.recipe, ("paper", "tuned")))
    return (row.recipe != UNTRAINED, model, quoted_only, row.ensemble, recipe)


def _labels(row: Row) -> tuple[str, str]:
    ensemble = f", ensemble of {row.ensemble}" if row.ensemble > 1 else ""
    return model_title(row.model), row.recipe + ensemble


def _notes(results: Results, grid: Grid, columns: list[Column]) -> list[str]:
    departures: dict[Row, set[str]] = defaultdict(set)
    choices: dict[Row, list[str]] = defaultdict(list)
    for column in columns:
        for row, entry in grid.get(column, {}).items():
            run = entry.runs[-1]
            departures[row].update(run.departures)
            if row.recipe == CUSTOM or entry.rivals:
                changes = ", ".join(f"{k}={setting(v)}" for k, v in run.overrides.items())
                choices[row].append(
                    f"on {column_title(results, column, columns)}, {run.recipe}"
                    + (f" with {changes}" if changes else "")
                    + (f" (best of {entry.rivals + 1} by validation)" if entry.rivals else "")
                )
    notes = [SPREAD]
    for row in sorted(departures, key=row_order):
        name = "{} ({})".format(*_labels(row))
        if departures[row]:
            notes.append(f"{name} departs from its paper in {', '.join(sorted(departures[row]))}.")
        if choices[row]:
            notes.append(f"{name}: {'; '.join(choices[row])}.")
    if any(row.ensemble > 1 for row in departures):
        notes.append("Ensembles are not ranked.")
    return notes + leak_notes(column.data.dataset for column in columns)
