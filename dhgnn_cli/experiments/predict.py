"""`predict`: columns of predictions or embeddings, under the user's ids."""

import logging

import numpy as np

from dhgnn_cli.data.graph import Graph
from dhgnn_cli.errors import UserError
from dhgnn_cli.runs.fingerprint import oriented_as_trained
from dhgnn_cli.runs.restore import Restored
from dhgnn_cli.tasks.base import Wanted
from dhgnn_cli.tasks.registry import TASKS
from dhgnn_cli.tasks.target import Columns

log = logging.getLogger(__name__)


def check_wanted(wanted: Wanted, average: bool) -> None:
    of_nodes = wanted.probabilities or wanted.rank is not None
    if sum(map(bool, (wanted.pairs is not None, wanted.top_k, wanted.embeddings, of_nodes))) > 1:
        raise UserError(
            "--pairs, --top-k, --embeddings and --probabilities or --rank each give another table.",
            "Give one.",
        )
    if wanted.embeddings and average:
        raise UserError("Different models' embeddings cannot be averaged.", "Drop --average.")
    if wanted.top_k is not None and not 1 <= wanted.top_k <= 1000:
        raise UserError("--top-k must be between 1 and 1000.")


def predict(graph: Graph, runs: list[Restored], wanted: Wanted) -> Columns:
    first = runs[0]
    graph = oriented_as_trained(graph, first.record)
    if graph.hash != first.record.data_hash:
        log.info("%s has changed since run %s: using its encoding.", graph.name, first.record.id)
    if not wanted.embeddings:
        fits = [run.final() for run in runs]
        if fits[0] is not first:
            log.info("Using its final fit, which was trained on the test nodes' labels too.")
        return TASKS[first.record.task].predictions(graph, fits, wanted)
    channels = {f"e{i}": channel for i, channel in enumerate(first.embeddings(first.graph).T)}
    return {"id": graph.ids_of(np.arange(graph.nodes))} | channels
