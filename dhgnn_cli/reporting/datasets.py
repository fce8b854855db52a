"""What the graphs are like: the paper's Table 1, and the survey's table of measures."""

from typing import Any

from dhgnn_cli.reporting import published
from dhgnn_cli.reporting.results import Data, Results, graph_order, leak_notes
from dhgnn_cli.reporting.table import Cell, Table, number, quoted

COUNTS = {"nodes": "Nodes", "edges": "Edges", "features": "Features", "classes": "Classes"}
MEASURES = {
    "node": "Node hom.",
    "edge": "Edge hom.",
    "class": "Class hom.",
    "adjusted": "Adjusted hom.",
    "informativeness": "Informativeness",
}


def statistics_tables(results: Results) -> list[Table]:
    graphs = [*results.statistics, *results.unmeasured(results.statistics, published.GRAPHS)]
    graphs.sort(key=lambda data: graph_order(*data))
    rows = []
    for key, label in (COUNTS | {"edge_homophily": "Edge homophily"}).items():
        layout = "," if key in COUNTS else ".3f"
        measured = [number(results.statistics.get(data, {}).get(key), layout) for data in graphs]
        rows.append([Cell(label), *measured])
        figures = published.TABLE_1[key]
        shown = [results.quotes(data) and data.dataset in figures for data in graphs]
        if any(shown):
            pairs = zip(graphs, shown, strict=True)
            quotes = [quoted(figures[data.dataset]) if show else Cell() for data, show in pairs]
            rows.append([Cell(f"{label}, published"), *quotes])
    notes = _notes(results, graphs)
    if "roman-empire" in results.paper_graphs:
        notes.append(published.TABLE_1_NOTE)
    header = ["Property", *map(results.title, graphs)]
    return [Table("table-1", "Table 1: Dataset statistics", header, rows, notes)] if graphs else []


def measure_tables(results: Results) -> list[Table]:
    def parse(result: dict[str, Any]) -> tuple[Data, list[Cell]]:
        counts = [number(result["statistics"][key], ",") for key in COUNTS]
        measures = [number(result["measures"].get(key), "z.2f") for key in MEASURES]
        return Data(result["dataset"], result["data_hash"]), counts + measures

    known = results.statistics
    cells = dict(results.read("homophily", parse))
    graphs = [data for data in known if data in cells]
    rows = [[Cell(results.title(data)), *cells[data]] for data in graphs]
    header = ["Graph", *COUNTS.values(), *MEASURES.values()]
    notes = _notes(results, graphs)
    table = Table("measures", "Homophily measures", header, rows, notes, block_columns=len(header))
    return [table] if rows else []


def _notes(results: Results, graphs: list[Data]) -> list[str]:
    plain = [results.title(d) for d in graphs if d.hash and not results.statistics[d]["directed"]]
    notes = [f"Undirected, with each edge counted once: {'; '.join(plain)}."] if plain else []
    return notes + leak_notes(data.dataset for data in graphs)
