"""Which stored run predicts. Only validation scores choose."""

import logging
from collections.abc import Callable

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.reporting.selection import best_by_validation, pool
from dhgnn_cli.runs.fingerprint import oriented_as_trained
from dhgnn_cli.runs.restore import Restored
from dhgnn_cli.store import RunRecord, Store

log = logging.getLogger(__name__)


def run_by_id(store: Store, run_id: str) -> RunRecord:
    record = store.record(run_id) if run_id.isalnum() else None
    if record is None and (fault := store.damaged.get(store.record_path(run_id))):
        raise UserError(f"The record of run {run_id} is damaged: {fault}.", "Train it again.")
    if record is None:
        raise UserError(f"There is no run '{run_id}' in {store.root}.", "`train --json` gives ids.")
    return record


def stored_recipes(
    store: Store, dataset: str, task: str, model: str | None
) -> list[list[RunRecord]]:
    """The runs of each recipe that `train` gave, or of any where it gave none. Newest first."""
    records = [
        record
        for record in store.records()
        if (record.dataset, record.task) == (dataset, task) and store.has_weights(record.id)
    ]
    places = {run_id: place for place, run_id in enumerate(store.trained_order())}
    given = [record for record in records if record.id in places]
    # A stack's members count as given when one of them is asked for by name.
    for stack in given if model else ():
        places |= {member["run"]: places[stack.id] for member in stack.members.values()}
    recipes = pool(record for record in records if model in (None, record.model))
    latest = [(max(places.get(run.id, -1) for run in runs), runs) for runs in recipes]
    latest = [pair for pair in latest if pair[0] >= 0] or latest
    latest.sort(key=lambda pair: (pair[0], pair[1][-1].created), reverse=True)
    return [runs for _, runs in latest]


def best_runs(
    recipes: list[list[RunRecord]], graph: Graph, restore: Callable[[RunRecord], Restored]
) -> tuple[Restored, list[RunRecord], int]:
    """The winner's lowest split at work, all of its runs, and how many recipes it was among.

    Runs on exactly this data come first, and scores are compared within one protocol.
    """
    refusals, left = [], list(recipes)
    while left:
        standing = [_standing(runs[0], graph) for runs in left]
        first = [runs for runs, own in zip(left, standing, strict=True) if own == min(standing)]
        candidates = [runs for runs in first if runs[0].protocol == first[0][0].protocol]
        winner = best_by_validation(candidates)
        runs = sorted(winner, key=lambda run: (run.split, run.seed))
        try:
            chosen = restore(runs[0])
        except UserError as error:
            refusals.append(error)
            left.remove(winner)
            continue
        for refusal in refusals:
            log.info("Passing over a recipe that ranks higher. %s", refusal)
        return chosen, runs, len(candidates)
    raise refusals[0]


def _standing(record: RunRecord, graph: Graph) -> tuple[int, ...]:
    same = oriented_as_trained(graph, record).hash == record.data_hash
    turned = record.statistics["directed"] != graph.directed
    return (not same, turned, -record.task_revision, record.protocol in ("dirlinkbench", "random"))
