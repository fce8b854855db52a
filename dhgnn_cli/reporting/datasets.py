"""What the graphs are like: their sizes, and how alike their neighbours are."""

from typing import Any

from dhgnn_cli.analysis.terms import MEASURE_TITLES, directions, label_kind
from dhgnn_cli.paper import layout, published
from dhgnn_cli.reporting.names import graph_order
from dhgnn_cli.reporting.results import GraphVersion, Results
from dhgnn_cli.reporting.table import Cell, ReportTable, number, quoted, words

COUNTS = {"nodes": "Nodes", "edges": "Edges", "features": "Features", "classes": "Classes"}
MEASURES = {
    "node": "Node hom.",
    "edge": "Edge hom.",
    "class": "Class hom.",
    "adjusted": "Adjusted hom.",
    "informativeness": "Informativeness",
}


def statistics_tables(results: Results) -> list[ReportTable]:
    graphs = [*results.statistics, *results.unmeasured(results.statistics, published.GRAPHS)]
    graphs.sort(key=lambda data: graph_order(*data))
    rows = []
    for key, label in (COUNTS | {"edge_homophily": "Edge homophily"}).items():
        measured = [_statistic(results.statistics.get(data, {}), key) for data in graphs]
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
    title = layout.heading("graphs", "Dataset statistics", (data.dataset for data in graphs))
    return [ReportTable(layout.table_name("graphs"), title, header, rows, notes)] if graphs else []


def _statistic(statistics: dict[str, Any], key: str) -> Cell:
    # A graph whose label is a number has no classes to count.
    value = statistics.get(key) or None if key == "classes" else statistics.get(key)
    return number(value, "," if key in COUNTS else ".3f")


def measure_tables(results: Results) -> list[ReportTable]:
    def parse(result: dict[str, Any]) -> tuple[GraphVersion, list[Cell]] | None:
        if label_kind(result) != "class":
            return None
        counts = [_statistic(result["statistics"], key) for key in COUNTS]
        measures = [number(result["measures"].get(key), "z.2f") for key in MEASURES]
        return GraphVersion(result["dataset"], result["data_hash"]), counts + measures

    known = results.statistics
    cells = dict(filter(None, results.read("homophily", parse)))
    graphs = [data for data in known if data in cells]
    rows = [[Cell(results.title(data)), *cells[data]] for data in graphs]
    header = ["Graph", *COUNTS.values(), *MEASURES.values()]
    notes = _notes(results, graphs)
    table = ReportTable(
        "measures", "Homophily measures", header, rows, notes, block_columns=len(header)
    )
    return [table] if rows else []


def hop_tables(results: Results) -> list[ReportTable]:
    """For numbers and for several labels, which the survey's measures do not cover."""

    def parse(result: dict[str, Any]) -> list[list[Cell]]:
        if (kind := label_kind(result)) == "class":
            return []
        graph = results.title(GraphVersion(result["dataset"], result["data_hash"]))
        return [
            words(graph, MEASURE_TITLES[kind], direction if result["directed"] else "undirected")
            + [number(result["random_pairs"], "z.2f")]
            + [number(hop["ratio"], "z.2f") for hop in result[direction]]
            for direction in directions(result)
        ]

    if not (rows := [row for own in results.read("homophily", parse) for row in own]):
        return []
    header, width = ["Graph", "Measure", "Direction", "Random pairs"], max(map(len, rows))
    header += [f"Hop {hop + 1}" for hop in range(width - len(header))]
    rows = [row + [Cell()] * (width - len(row)) for row in rows]
    title = "Likeness of labels by exact distance"
    return [ReportTable("measures-by-hop", title, header, rows, text_columns=3, block_columns=11)]


def _notes(results: Results, graphs: list[GraphVersion]) -> list[str]:
    plain = [results.title(d) for d in graphs if d.hash and not results.statistics[d]["directed"]]
    notes = [f"Undirected, with each edge counted once: {'; '.join(plain)}."] if plain else []
    return notes + layout.leak_notes(data.dataset for data in graphs)
