"""Which analyses of single runs a report shows, and what it calls the run behind each."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from dhgnn_cli.reporting.leaderboard import CUSTOM, Variant
from dhgnn_cli.reporting.results import GraphVersion, Results
from dhgnn_cli.reporting.selection import best_by_validation, pool
from dhgnn_cli.reporting.table import ReportTable
from dhgnn_cli.store import Analysis, RunRecord

OF_RUNS = ("errors", "explain")
OUTDATED = "This is an earlier version of the data: later runs were made on another."


@dataclass(frozen=True)
class Finding:
    analysis: Analysis
    runs: list[RunRecord]
    """Every run of its recipe, also those that it does not cover."""
    graph: str
    outdated: bool

    @property
    def result(self) -> dict[str, Any]:
        return self.analysis.result

    @property
    def subject(self) -> str:
        return f"{run_title(self.runs[-1])} on {self.graph}"


def run_title(run: RunRecord) -> str:
    recipe = CUSTOM if run.overrides else run.recipe
    return "{} ({})".format(*Variant.of(run, recipe).labels(""))


def findings(results: Results, kind: str) -> list[Finding]:
    """Those whose runs still count."""
    recipes = {run.id: runs for runs in pool(results.records) for run in runs}
    found = []
    for analysis in [a for a in results.analyses if a.kind == kind]:
        with results.unless_damaged(analysis):
            ids = analysis.result.get("runs") or [analysis.result["run"]]
            if runs := next((recipes[run] for run in ids if run in recipes), None):
                data = GraphVersion(runs[0].dataset, runs[0].data_hash)
                graph, outdated = results.title(data), results.is_outdated(data)
                found.append(Finding(analysis, runs, graph, outdated))
    return found


def shown_findings(results: Results, kind: str) -> list[Finding]:
    """Every `train` leaves its errors, so of those only the best by validation on each graph."""
    if kind != "errors":
        return findings(results, kind)
    rivals = defaultdict(list)
    for finding in findings(results, kind):
        run = finding.runs[0]
        rivals[run.dataset, run.data_hash, run.protocol].append(finding)
    best = [best_by_validation([finding.runs for finding in own]) for own in rivals.values()]
    return [finding for own in rivals.values() for finding in own if finding.runs in best]


def shown_tables(
    results: Results, kind: str, tables_of: Callable[[Finding], list[ReportTable]]
) -> list[ReportTable]:
    tables = []
    for finding in shown_findings(results, kind):
        with results.unless_damaged(finding.analysis):
            for table in tables_of(finding):
                title = f"{table.title}: {finding.subject}"
                name = f"{table.name}-{finding.analysis.name}"
                notes = table.notes + [OUTDATED] * finding.outdated
                tables.append(replace(table, name=name, title=title, notes=notes))
    return tables
