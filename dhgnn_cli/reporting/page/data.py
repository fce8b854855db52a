"""The topics about a graph itself: what it holds, and how alike its neighbours are."""

from typing import Any

import numpy as np

from dhgnn_cli.analysis.terms import has_ratios, label_kind
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.leaks import leak_notes
from dhgnn_cli.data.tables.summary import describe_column
from dhgnn_cli.metrics import counted
from dhgnn_cli.reporting.datasets import hop_tables, measure_tables
from dhgnn_cli.reporting.figures import figure_of, inline
from dhgnn_cli.reporting.page.content import Notice, Picture, Subject, Topic
from dhgnn_cli.reporting.results import Results
from dhgnn_cli.reporting.table import Cell, ReportTable, number, words
from dhgnn_cli.store import Analysis

GONE = (
    "This graph could not be read from the data folder, so its columns are not listed. The page"
    " describes the data as they were when last used. To bring the graph back, give its folder"
    " with --data-dir, or run dhgnn import again."
)
HOMOPHILY = (
    "Homophily is how far linked nodes have like labels. Where it is low, the edges can still be"
    " of use, but not by simply averaging a node's neighbours."
)
MEASURES = {
    "class": "the share of those nodes that have its class",
    "number": "the rank correlation of their mean label with its own",
    "multi": "how much their labels overlap with its own",
}
COLUMN_KINDS = {"time": "date", "matrix": "vector"}


def data_topic(subject: Subject, results: Results) -> Topic:
    topic = Topic("The data")
    if (graph := subject.graph) is None:
        topic.notices.append(Notice(GONE))
        topic.sentences += map(_size, list(results.statistics.values())[:1])
        return topic
    topic.notices += map(Notice, leak_notes(graph) if graph.imported else ())
    topic.sentences += [_size(graph.statistics()), _label(graph)]
    if graph.columns == ():
        topic.sentences.append("The nodes have no other columns, so a model has only the edges.")
    topic.tables += filter(lambda table: table.rows, [_columns(graph), *_class_sizes(graph)])
    return topic


def present_profile(results: Results, graph: Graph | None) -> Analysis | None:
    """Among results about this version. Its hash does not cover the names of the classes."""
    for analysis in (own for own in results.analyses if own.kind == "homophily"):
        if graph is None or analysis.result.get("classes") == list(graph.class_names):
            return analysis
    return None


def homophily_topic(subject: Subject, results: Results) -> Topic:
    if analysis := present_profile(results, subject.graph):
        with results.unless_damaged(analysis):
            result = analysis.result
            topic = Topic("Homophily", sentences=[HOMOPHILY, " ".join(result["summary"])])
            if has_ratios(result) or result["feature_similarity"]:
                topic.pictures.append(Picture(inline(figure_of, analysis), _caption(result)))
            topic.folded += measure_tables(results) + hop_tables(results)
            return topic
    reason = subject.refusals.get("homophily", "")
    text = f"Homophily has not been measured on these data. {reason}".strip()
    return Topic("Homophily", [Notice(text, subject.command("homophily"))])


def _caption(result: dict[str, Any]) -> str:
    measure = MEASURES[label_kind(result)] if has_ratios(result) else "how alike their columns are"
    return (
        f"For the nodes that lie one, two or more edges (hops) from a node: {measure}."
        + " Forward follows the edges, and backward goes against them." * result["directed"]
        + " The squares show which classes the edges join." * bool(result["class_matrix"])
    )


def _size(statistics: dict[str, Any]) -> str:
    edges = counted(statistics["edges"], f"{'un' * (not statistics['directed'])}directed edge")
    return f"The graph has {counted(statistics['nodes'], 'node')} and {edges}."


def _label(graph: Graph) -> str:
    known = graph.labels[graph.labelled]
    if not len(known):
        return "No node has a label."
    if graph.label_kind == "number":
        what = f"a number from {known.min():,.6g} to {known.max():,.6g}"
    else:
        some = "any number of {:,} labels" if graph.label_kind == "multi" else "one of {:,} classes"
        what = some.format(len(graph.class_names))
    name = f"The column to predict is '{graph.label_name}':" if graph.label_name else "The label is"
    if not (unknown := graph.nodes - len(known)):
        return f"{name} {what}. It is known for every node."
    return f"{name} {what}. It is known for {counted(len(known), 'node')}, and not for {unknown:,}."


def _columns(graph: Graph) -> ReportTable:
    table = graph.edge_table
    owned = {"nodes": graph.node_columns, "edges": table.columns if table else ()}
    rows = [
        words(column.name, owner, COLUMN_KINDS.get(column.kind, column.kind))
        + words(describe_column(column))
        for owner, columns in owned.items()
        for column in columns
    ]
    return ReportTable(
        "columns", "Columns", ["Column", "Of", "Kind", "Values"], rows, text_columns=4
    )


def _class_sizes(graph: Graph) -> list[ReportTable]:
    known, names = graph.labels[graph.labelled], graph.class_names
    if not names or not len(known):
        return []
    sizes = known.sum(0) if known.ndim == 2 else np.bincount(known, minlength=len(names))
    rows = [
        [Cell(name), number(size, ","), number(100 * size / len(known), ".1f")]
        for name, size in sorted(zip(names, sizes.tolist(), strict=True), key=lambda own: -own[1])
    ]
    noun, title = ("Label", "Labels") if known.ndim == 2 else ("Class", "Classes")
    return [ReportTable("classes", title, [noun, "Nodes", "Share of the labelled (%)"], rows)]
