"""The time of an epoch, DHGNN against NDDGNN, as the paper compares them."""

from collections import defaultdict
from dataclasses import replace
from statistics import median

from dhgnn_cli.paper import layout, published
from dhgnn_cli.reporting.names import graph_order, model_title
from dhgnn_cli.reporting.results import GraphVersion, Results
from dhgnn_cli.reporting.selection import pool
from dhgnn_cli.reporting.table import Cell, ReportTable, number, words
from dhgnn_cli.store import RunRecord

MODELS = tuple(published.TABLE_5)
LAYERS = 4


def timing_tables(results: Results) -> list[ReportTable]:
    # By the width and machine, then the model and recipe.
    lines: dict[tuple[str, str, str, str], dict[GraphVersion, Cell]] = defaultdict(dict)
    for (data, width, machine), records in _comparable(results.records).items():
        # Of two groups under one recipe's name, the later replaces the earlier.
        for runs in sorted(pool(records), key=lambda runs: runs[-1].created):
            cell = number(median(run.epoch_ms for run in runs), ".1f")
            line = lines[width, machine, runs[-1].model, runs[-1].recipe]
            line[data] = replace(cell, runs=[run.id for run in runs])
    if not lines:
        return []
    graphs = sorted({d for line in lines.values() for d in line}, key=lambda d: graph_order(*d))
    rows = [
        words(model_title(model, "node"), recipe, width, machine)
        + [lines[width, machine, model, recipe].get(data, Cell()) for data in graphs]
        for width, machine, model, recipe in sorted(
            lines, key=lambda key: (key[:2], MODELS.index(key[2]), key[3])
        )
    ]
    for model, seconds in published.TABLE_5.items():
        quotes = [_quote(seconds.get(d.dataset) if results.quotes(d) else None) for d in graphs]
        if any(cell.text for cell in quotes):
            rows.append(words(model_title(model, "node"), "published", "", "RTX A5000") + quotes)
    header = ["Model", "Recipe", "Width", "Machine", *map(results.title, graphs)]
    datasets = [data.dataset for data in graphs]
    notes = [
        f"Node task, {LAYERS} layers, the median over runs. Compare only within a machine.",
        *layout.leak_notes(datasets),
    ]
    title = layout.heading("timing", "Time per epoch (ms)", datasets)
    return [ReportTable(layout.table_name("timing"), title, header, rows, notes, text_columns=4)]


def _comparable(records: list[RunRecord]) -> dict[tuple[GraphVersion, str, str], list[RunRecord]]:
    """The runs by graph, width and machine, where both models ran."""
    found = defaultdict(list)
    for run in records:
        shape = (run.task, run.ensemble, run.settings.get("layers"))
        if run.model in MODELS and shape == ("node", 1, LAYERS):
            threads = run.environment.get("threads")
            machine = f"{run.environment.get('device')}, {threads} thread{'s' * (threads != 1)}"
            width = str(run.settings.get("hidden"))
            found[GraphVersion(run.dataset, run.data_hash), width, machine].append(run)
    return {key: runs for key, runs in found.items() if {r.model for r in runs} == set(MODELS)}


def _quote(seconds: str | None) -> Cell:
    if seconds is None:
        return Cell()
    return replace(number(float(seconds) * 1000, ".1f"), style="published")
