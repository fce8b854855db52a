"""Table A1: the settings behind each of DHGNN's rows in Tables 2 and 3."""

from typing import Any

from dhgnn_cli.reporting import published
from dhgnn_cli.reporting.results import Results, graph_title, leak_notes, position
from dhgnn_cli.reporting.scores import column_title, columns_of, row_order
from dhgnn_cli.reporting.selection import Grid
from dhgnn_cli.reporting.table import Cell, Table, quoted, setting
from dhgnn_cli.store import slug


def setting_tables(results: Results, grid: Grid) -> list[Table]:
    tables = []
    for task in ("node", "link"):
        columns = columns_of(grid, task)
        rows = {r for c in columns for r in grid[c] if r.model == "dhgnn" and r.ensemble == 1}
        for row in sorted(rows, key=row_order):
            used = {c: grid[c][row].runs[0].settings for c in columns if row in grid[c]}
            keys = {key for settings in used.values() for key in settings}
            body = [
                [Cell(key), *(_cell(settings, key) for settings in used.values())]
                for key in sorted(keys, key=lambda key: position(key, published.TABLE_A1))
            ]
            header = ["Setting", *(column_title(results, column, columns) for column in used)]
            title = f"Table A1: Settings of DHGNN ({row.recipe}), {task} task"
            notes = leak_notes(column.data.dataset for column in used)
            tables.append(Table(slug("table-a1", task, row.recipe), title, header, body, notes))
    if graphs := results.paper_graphs:
        body = [
            [Cell(key), *(quoted(values[graph]) for graph in graphs)]
            for key, values in published.TABLE_A1.items()
        ]
        title, header = "Table A1, as published", ["Setting", *map(graph_title, graphs)]
        tables.append(Table("table-a1-published", title, header, body, leak_notes(graphs)))
    return tables


def _cell(settings: dict[str, Any], key: str) -> Cell:
    if key not in settings:
        return Cell()
    value = settings[key]
    # A searched value has seventeen digits; JSON and CSV keep them all.
    return Cell(f"{value:.4g}", value) if isinstance(value, float) else Cell(setting(value))
