"""What `tune`, `ablate`, `sweep` and `gates` share: their input, and keeping their result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from dhgnn_cli.cli import render
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.splits import parse_splits
from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.request import Request
from dhgnn_cli.reporting.table import ReportTable
from dhgnn_cli.runs.run import check_suits
from dhgnn_cli.store import Analysis, Store
from dhgnn_cli.tasks.registry import TASKS
from dhgnn_cli.training import distributed


def load_study(
    requests: list[Request], splits: str | None, data_dir: Path | None, undirected: bool
) -> tuple[Graph, list[int]]:
    if len({request.dataset for request in requests}) > 1:
        raise UserError("This command takes one dataset at a time.")
    if distributed.launched():
        raise UserError("Only `train` runs under torchrun.", "Use --workers or --cluster.")
    graph = load_graph(requests[0].dataset, data_dir, undirected=undirected)
    for request in requests:
        check_suits(request.recipes[0], graph)
    return graph, parse_splits(splits, TASKS[requests[0].recipes[0].task].split_count(graph))


def show_table(table: ReportTable) -> None:
    rows = [[replace(cell, style=None) for cell in row] for row in table.rows]
    texts = ([cell.shown for cell in row] for row in rows)
    render.table(table.title, table.header, texts, text_columns=table.text_columns)
    for note in replace(table, rows=rows).all_notes():
        render.say(note)


def publish(
    runs_dir: Path, analysis: Analysis, as_json: bool, show: Callable[[dict[str, Any]], None]
) -> None:
    from dhgnn_cli.reporting.figures import draw

    store = Store(runs_dir)
    store.save_analysis(analysis)
    (render.as_json if as_json else show)(analysis.result)
    render.note(f"Figure: {', '.join(map(str, draw(store, analysis)))}")
