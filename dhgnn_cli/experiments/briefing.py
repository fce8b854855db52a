"""What an HTML report needs beyond stored results: the graphs, and the runs that lead on them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from dhgnn_cli.analysis.profile import profile
from dhgnn_cli.data.catalog import CATALOG
from dhgnn_cli.data.graph import Graph
from dhgnn_cli.data.load import load_graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.experiments.choice import best_runs, stored_recipes
from dhgnn_cli.experiments.worth import explain_run
from dhgnn_cli.reporting.figures import figure_paths
from dhgnn_cli.reporting.page.content import Subject
from dhgnn_cli.reporting.page.data import present_profile
from dhgnn_cli.reporting.page.diagnosis import leading_finding
from dhgnn_cli.reporting.results import GraphVersion, Results
from dhgnn_cli.reporting.selection import best_by_validation, pool
from dhgnn_cli.runs.fingerprint import oriented_as_trained
from dhgnn_cli.runs.restore import Restored, restore
from dhgnn_cli.store import Analysis, RunRecord, slug

log = logging.getLogger(__name__)

HOPS = 5


def brief(results: Results, parts: Sequence[str], data_dir: Path | None) -> list[Subject]:
    """One for each graph outside the catalogue. `results` gains the analyses that they lack."""
    names = dict.fromkeys(data.dataset for data in results.versions if data.dataset not in CATALOG)
    return [_brief(results, name, parts, data_dir) for name in names]


def _brief(results: Results, name: str, parts: Sequence[str], data_dir: Path | None) -> Subject:
    try:
        graph = load_graph(name, data_dir)
    except (UserError, OSError) as error:
        graph = None
        log.info("The page goes without the graph %s. %s", name, error)
    records = [record for record in results.records if record.dataset == name]
    hashes = _present_hashes(results, name, graph, records)
    leaders, restored = {}, {}
    for task in ("node", "link"):
        if own := [record for record in records if record.task == task]:
            leaders[task], restored[task] = _leader(results, own, graph, hashes)
    # A copy leaves behind what the runs derive from the graph, which may be large.
    predicting = {task for task, run in restored.items() if run}
    subject = Subject(name, graph and replace(graph), hashes, leaders, predicting)
    if graph is None:
        return subject
    present = results.about([GraphVersion(name, hash) for hash in hashes])
    if "measures" in parts and not present_profile(present, graph):
        with _attempt(subject, "homophily", f"Measuring the homophily of {name}."):
            result = profile(graph, HOPS).result | {"show_by_row": False}
            _keep(results, Analysis("homophily", slug(name), result))
    for task, run in list(restored.items())[: "explain" in parts]:
        if run and subject.present(task) and not leading_finding(subject, present, "explain", task):
            with _attempt(subject, "explain", f"Explaining {run.record.model} on {name}."):
                _keep(results, explain_run(graph, run))
    return subject


def _present_hashes(
    results: Results, name: str, graph: Graph | None, records: list[RunRecord]
) -> list[str]:
    """Without the graph, the version that was last used."""
    if graph is None:
        seen = [data.hash for data in results.versions if data.dataset == name]
        return [records[-1].data_hash] if records else seen[-1:]
    turned = (oriented_as_trained(graph, record).hash for record in records)
    return list(dict.fromkeys([graph.hash, *turned]))


def _leader(
    results: Results, records: list[RunRecord], graph: Graph | None, hashes: list[str]
) -> tuple[list[RunRecord], Restored | None]:
    """The recipe that `predict` would use or, where it would use none, the best by validation."""
    store, sound = results.store, {record.id for record in records}
    stored = stored_recipes(store, records[0].dataset, records[0].task, None)
    recipes = [own for runs in stored if (own := [run for run in runs if run.id in sound])]
    if graph is not None and recipes:
        with suppress(UserError):
            run, runs, _ = best_runs(recipes, graph, partial(restore, store, graph=graph))
            if run.record.data_hash in hashes or not any(r.data_hash in hashes for r in records):
                return runs, run
    usable = {runs[0].group for runs in recipes}

    def standing(runs: list[RunRecord]) -> tuple[bool, ...]:
        """Changed settings that `train` did not give are most likely a row of a study."""
        run, other = runs[0], runs[0].group not in usable
        return run.data_hash not in hashes, other, other and bool(run.overrides)

    def field(runs: list[RunRecord]) -> tuple[object, ...]:
        return standing(runs), runs[0].data_hash, runs[0].protocol

    newest_first = sorted(pool(records), key=lambda runs: runs[-1].created, reverse=True)
    first = field(min(newest_first, key=standing))
    return best_by_validation([runs for runs in newest_first if field(runs) == first]), None


@contextmanager
def _attempt(subject: Subject, kind: str, message: str) -> Iterator[None]:
    log.info(message)
    try:
        yield
    except UserError as error:
        subject.refusals[kind] = error.message
        log.info(error.message)


def _keep(results: Results, analysis: Analysis) -> None:
    results.add(analysis)
    # A runs folder that cannot be written to still gets its report.
    with suppress(OSError):
        for earlier in figure_paths(results.store, analysis):
            earlier.unlink(missing_ok=True)
        results.store.save_analysis(analysis)
