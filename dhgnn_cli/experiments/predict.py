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


def check_choices(pairs: bool, top_k: int | None, embeddings: bool, average: bool) -> None:
    if sum(map(bool, (pairs, top_k, embeddings))) > 1:
        raise UserError("--pairs, --top-k and --embeddings each give another table.", "Give one.")
    if embeddings and average:
        raise UserError("Different models' embeddings cannot be averaged.", "Drop --average.")
    if top_k is not None and not 1 <= top_k <= 1000:
        raise UserError("--top-k must be between 1 and 1000.")


def predict(graph: Graph, runs: list[Restored], wanted: Wanted, embeddings: bool) -> Columns:
    first = runs[0]
    graph = oriented_as_trained(graph, {"directed": first.graph.directed})
    if graph.hash != first.record.data_hash:
        log.info("%s has changed since run %s: using its encoding.", graph.name, first.record.id)
    if not embeddings:
        return TASKS[first.record.task].predictions(graph, runs, wanted)
    channels = {f"e{i}": channel for i, channel in enumerate(first.embeddings(first.graph).T)}
    return {"id": graph.ids_of(np.arange(graph.nodes))} | channels
