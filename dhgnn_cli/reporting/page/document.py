"""Put a page together: a section for each of the user's graphs, and one for the catalogue's."""

from collections.abc import Collection, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dhgnn_cli.reporting.figures import figure_of, inline
from dhgnn_cli.reporting.findings import Finding
from dhgnn_cli.reporting.folder import CAPTIONS, captioned
from dhgnn_cli.reporting.names import metric_named
from dhgnn_cli.reporting.page.content import Chapter, Picture, Subject, Topic
from dhgnn_cli.reporting.page.data import data_topic, homophily_topic
from dhgnn_cli.reporting.page.diagnosis import errors_topic, explanation_topic, leading_finding
from dhgnn_cli.reporting.page.scores import headline, scores_topic
from dhgnn_cli.reporting.report import build
from dhgnn_cli.reporting.results import GraphVersion, Results
from dhgnn_cli.reporting.selection import common_metric
from dhgnn_cli.reporting.table import ReportTable
from dhgnn_cli.version import __version__

TOLD = {
    "graphs": None,
    "measures": "homophily",
    "node": None,
    "link": None,
    "errors": "errors",
    "explain": "explain",
}
"""The parts that have a topic in a graph's own section, and the kind of figure that each draws."""
SHOWN_ROWS = 15
LONG_TABLES = ("columns", "classes", "errors-by-class")
"""These fold away their further rows. A table of scores stays whole: its best may come last."""


def document(results: Results, subjects: Sequence[Subject], parts: Sequence[str]) -> str:
    sections = [_own_section(results, subject, parts) for subject in subjects]
    own = {subject.dataset for subject in subjects}
    others = [data for data in results.versions if data.dataset not in own]
    catalogue = results.about([*others, *map(GraphVersion, results.paper_graphs)])
    tables, pictures = _tables(catalogue, parts), _pictures(catalogue, parts, CAPTIONS)
    topics = [Topic("Tables", tables=tables), Topic("Figures", pictures=pictures)]
    sections.append(Chapter("Benchmark graphs", list(filter(None, topics))))
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("page.html").render(
        sections=[section for section in sections if section.topics],
        version=__version__,
        shown_rows=SHOWN_ROWS,
        long_tables=LONG_TABLES,
    )


def _own_section(results: Results, subject: Subject, parts: Sequence[str]) -> Chapter:
    own = results.about([GraphVersion(subject.dataset, hash) for hash in subject.hashes])
    errors = leading_finding(subject, own, "errors", "node")
    builders = [
        ("graphs", lambda: data_topic(subject, own)),
        ("measures", lambda: homophily_topic(subject, own)),
        ("node", lambda: scores_topic(subject, results, "node", errors)),
        ("errors", lambda: errors_topic(subject, own, errors)),
        ("explain", lambda: explanation_topic(subject, own, "node")),
        ("link", lambda: scores_topic(subject, results, "link", None)),
        ("explain", lambda: explanation_topic(subject, own, "link")),
    ]
    topics = [topic() for part, topic in builders if part in parts]
    drawn = {TOLD.get(part) for part in parts}
    pictures = _pictures(own, parts, [kind for kind in CAPTIONS if kind not in drawn])
    tables = _tables(own, [part for part in parts if part not in TOLD])
    topics.append(Topic("Further details", pictures=pictures, folded=tables))
    highlights = _highlights(subject, errors) if {"node", "link"} & {*parts} else []
    return Chapter(subject.dataset, list(filter(None, topics)), highlights)


def _highlights(subject: Subject, errors: Finding | None) -> list[tuple[str, str]]:
    graph = subject.graph
    found = [(f"{graph.nodes:,}", "Nodes"), (f"{graph.edges:,}", "Edges")] if graph else []
    for task in subject.leaders:
        if (runs := subject.present(task)) and (figure := headline(runs)):
            title = metric_named(common_metric(runs)).title
            found.append((figure, f"{title} on test {task}s"))
        if task == "node" and errors and (gain := errors.result.get("graph_adds")):
            doubt = ", within noise" * (gain["low"] <= 0 <= gain["high"])
            found.append((f"{gain['mean']:+z.1f}", f"Points from the graph{doubt}"))
    return found


def _tables(results: Results, parts: Sequence[str]) -> list[ReportTable]:
    return [table for tables in build(results, parts).values() for table in tables]


def _pictures(results: Results, parts: Sequence[str], kinds: Collection[str]) -> list[Picture]:
    pictures = []
    for analysis, caption in captioned(results) if "figures" in parts else ():
        if analysis.kind in kinds:
            with results.unless_damaged(analysis):
                pictures.append(Picture(inline(figure_of, analysis), caption))
    return pictures
