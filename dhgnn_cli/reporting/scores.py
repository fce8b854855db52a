"""Test scores by model and graph, for the node task and the link task."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from dhgnn_cli.metrics import METRICS
from dhgnn_cli.paper import layout, published
from dhgnn_cli.reporting.leaderboard import (
    DIRLINKBENCH,
    INCOMPARABLE,
    PUBLISHED,
    STANDARD,
    UNTRAINED,
    Benchmark,
    Leaderboard,
    Variant,
    Winner,
    benchmark_title,
    benchmarks_of,
    in_order,
    variant_order,
)
from dhgnn_cli.reporting.names import metric_label, metric_named, model_title, unit
from dhgnn_cli.reporting.notes import score_notes
from dhgnn_cli.reporting.results import Results
from dhgnn_cli.reporting.selection import BySplit, by_split, common_metric, scores_of
from dhgnn_cli.reporting.statistics import paired_difference, summary
from dhgnn_cli.reporting.table import UNDEFINED, Cell, ReportTable, merits, quoted, score, words
from dhgnn_cli.store import slug

IN_UNITS = "A column without (%) is in the label's own units."

Cells = dict[Variant, Cell]


class ScoreColumn(NamedTuple):
    title: str
    cells: Cells


def node_tables(results: Results, board: Leaderboard) -> list[ReportTable]:
    measured = benchmarks_of(board, "node")
    benchmarks = _with_unmeasured(results, measured, published.GRAPHS, "node", "")
    metrics = {benchmark: _headline(board.get(benchmark, {})) for benchmark in benchmarks}
    only_accuracy = set(metrics.values()) == {"accuracy"}
    models = {variant.model for benchmark in measured for variant in board[benchmark]}
    models.update(published.TABLE_2, published.RECORD_HOLDERS)
    columns, sources = [], defaultdict(list)
    for benchmark, metric in metrics.items():
        cells, dataset = _measured(board.get(benchmark, {}), metric), benchmark.data.dataset
        if results.quotes(benchmark.data):
            cells |= _quotes(published.TABLE_2, dataset, PUBLISHED)
            for model, (source, figures) in published.NODE_ACCURACY.items():
                if model in models and dataset in figures:
                    cells[Variant(model, PUBLISHED)] = quoted(figures[dataset])
                    sources[source].append(model_title(model, "node"))
        named = "" if only_accuracy else f" ({metric_named(metric).title})"
        columns.append(ScoreColumn(benchmark_title(results, benchmark, benchmarks) + named, cells))
    notes = score_notes(results, board, {b: [metric] for b, metric in metrics.items()}, "node")
    if results.paper_graphs:
        notes += published.TABLE_2_NOTES
    for source, titles in sources.items():
        notes.append(f"Published {', '.join(dict.fromkeys(titles))}: from {source}.")
    subject = "Node classification accuracy" if only_accuracy else "Node prediction"
    title = subject + unit(*metrics.values())
    tables = _overview("node", title, benchmarks, columns, notes)
    for benchmark in measured:
        # The literature gives the catalogue's graphs by accuracy alone.
        if metrics[benchmark] != "accuracy" or not layout.in_catalogue([benchmark.data.dataset]):
            full = _all_metrics(results, board, benchmark, first=metrics[benchmark])
            tables += [full] * (len(full.header) > full.text_columns + 1)
    return tables


def link_tables(results: Results, board: Leaderboard) -> list[ReportTable]:
    measured = benchmarks_of(board, "link")
    benchmarks = _with_unmeasured(results, measured, published.TABLE_3["dhgnn"], "link", STANDARD)
    columns, quoting = [], False
    for benchmark in benchmarks:
        cells = _measured(board.get(benchmark, {}), "accuracy")
        if results.quotes(benchmark.data) and benchmark.protocol == STANDARD:
            quotes = _quotes(published.TABLE_3, benchmark.data.dataset, INCOMPARABLE)
            cells |= quotes
            quoting |= bool(quotes)
        columns.append(ScoreColumn(benchmark_title(results, benchmark, benchmarks), cells))
    notes = score_notes(results, board, dict.fromkeys(benchmarks, ("accuracy",)), "link")
    notes += [published.TABLE_3_NOTE] * quoting
    accuracy = _overview("link", "Link prediction accuracy (%)", benchmarks, columns, notes)
    return accuracy + [_all_metrics(results, board, benchmark) for benchmark in measured]


def _overview(
    task: str, title: str, benchmarks: list[Benchmark], columns: list[ScoreColumn], notes: list[str]
) -> list[ReportTable]:
    title = layout.heading(task, title, (benchmark.data.dataset for benchmark in benchmarks))
    return [_table(task, layout.table_name(task), title, columns, notes)] if columns else []


def _all_metrics(
    results: Results, board: Leaderboard, benchmark: Benchmark, first: str = "accuracy"
) -> ReportTable:
    data, task, protocol = benchmark
    quoting = results.quotes(data) and (data.dataset, protocol) == ("cora-ml", DIRLINKBENCH)
    scored = {m: cells for m in (first, *METRICS) if (cells := _measured(board[benchmark], m))}
    percent, columns = unit(*scored), []
    for metric, cells in scored.items():
        quotes = _quotes(published.DIRLINKBENCH, metric, PUBLISHED) if quoting else {}
        title = metric_named(metric).title if percent else metric_label(metric)
        columns.append(ScoreColumn(title, cells | quotes))
    notes = score_notes(results, board, {benchmark: scored}, task)
    notes += [published.DIRLINKBENCH_NOTE] * quoting + [IN_UNITS] * (not percent)
    numbered, graph = layout.in_catalogue([data.dataset]), results.title(data)
    subject = f"Table {layout.NUMBERS[task]}" if numbered else f"{task.capitalize()} prediction"
    title = f"{subject}, all metrics: {graph}, {protocol} protocol{percent}"
    name = slug(layout.table_name(task), graph.lower(), protocol)
    return replace(_table(task, name, title, columns, notes), block_columns=8)


def _headline(winners: dict[Variant, Winner]) -> str:
    runs = [run for winner in winners.values() for run in winner.runs]
    return common_metric(runs) if runs else "accuracy"


def _with_unmeasured(
    results: Results, measured: list[Benchmark], figures: Iterable[str], task: str, protocol: str
) -> list[Benchmark]:
    shown = (benchmark.data for benchmark in measured if benchmark.protocol != DIRLINKBENCH)
    extra = [Benchmark(data, task, protocol) for data in results.unmeasured(shown, figures)]
    return in_order(measured + extra)


def _measured(winners: dict[Variant, Winner], metric: str) -> Cells:
    scores = {variant: scores_of(won.runs, "test", metric) for variant, won in winners.items()}
    # Every run of a split stores the same untrained scores, so one run of each is enough.
    every_run = sorted((r for won in winners.values() for r in won.runs), key=lambda r: r.created)
    runs = {(run.split, run.split_hash): run for run in every_run if run.references}.values()
    for name in {name for run in runs for name in run.references}:
        scored = ((run, run.references.get(name, {})) for run in runs)
        scores[Variant(name, UNTRAINED)] = by_split(scored, metric)
    cells = {}
    for variant, values in scores.items():
        own = winners[variant].runs if variant in winners else []
        ids = [run.id for run in own]
        if values:
            cells[variant] = score(summary(values.values()), metric, len(values), ids)
        elif any(metric in run.missing.get("test", ()) for run in own):
            cells[variant] = Cell(UNDEFINED, runs=ids)
    ranked = {variant: cell for variant, cell in cells.items() if variant.ensemble == 1}
    return cells | _leaders(ranked, scores, metric)


def _leaders(cells: Cells, scores: dict[Variant, BySplit], metric: str) -> Cells:
    """The best and second-best cells, marked. Cells that print alike share their place."""
    printed = merits(cells, metric)
    if len(printed) < 2:
        return {}
    first, runner_up = sorted(printed, key=lambda variant: (-printed[variant], variant))[:2]
    shared, merit = scores[first].keys() & scores[runner_up].keys(), metric_named(metric).merit
    pairs = ([merit(scores[variant][split]) for split in shared] for variant in (first, runner_up))
    clear = len(shared) > 1 and paired_difference(*pairs)["low"] > 0
    marked = {}
    for variant, value in printed.items():
        if value == printed[first]:
            marked[variant] = replace(cells[variant], style="best", within_noise=not clear)
        elif value == printed[runner_up]:
            marked[variant] = replace(cells[variant], style="second")
    return marked


def _quotes(figures: dict[str, dict[str, str]], key: str, label: str) -> Cells:
    return {Variant(model, label): quoted(row[key]) for model, row in figures.items() if key in row}


def _table(
    task: str, name: str, title: str, columns: list[ScoreColumn], notes: list[str]
) -> ReportTable:
    variants = sorted(
        {variant for column in columns for variant in column.cells}, key=variant_order
    )
    rows = [
        words(*variant.labels(task)) + [column.cells.get(variant, Cell()) for column in columns]
        for variant in variants
    ]
    header = ["Model", "Recipe", *(column.title for column in columns)]
    return ReportTable(name, title, header, rows, notes, text_columns=2)
