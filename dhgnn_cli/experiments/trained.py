"""Finding a stored run, and setting its weights on a graph that they fit."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import torch

from dhgnn_cli.data.fetch import as_undirected
from dhgnn_cli.data.graph import UNLABELLED, Graph
from dhgnn_cli.data.operators import with_loops
from dhgnn_cli.data.splits import node_split, split_count
from dhgnn_cli.errors import UserError
from dhgnn_cli.models.registry import model_class
from dhgnn_cli.models.view import View
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.store import RunRecord, Store
from dhgnn_cli.training.link import link_learner
from dhgnn_cli.training.node import known_labels
from dhgnn_cli.training.task import Learner, visible_view
from dhgnn_cli.training.weights import RARITY, Weights, kept_encoding, load_weights

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    record: RunRecord
    learners: list[Learner]
    view: View
    class_names: list[str]
    directed: bool


def run_by_id(store: Store, run_id: str) -> RunRecord:
    record = store.record(run_id) if run_id.isalnum() else None
    if record is None:
        raise UserError(f"There is no run '{run_id}' in {store.root}.", "`train --json` gives ids.")
    return record


def newest_run(
    store: Store, dataset: str, task: str, model: str | None, data_hash: str | None = None
) -> RunRecord | None:
    """What `train` last gave, ahead of any later ablation row or features-only baseline."""
    matching = [
        record
        for record in store.records()
        if (record.dataset, record.task) == (dataset, task)
        and model in (None, record.model)
        and data_hash in (None, record.data_hash)
        and store.weights_path(record.id).exists()
    ]
    places = {run_id: place for place, run_id in enumerate(store.trained_order())}
    return max(matching, key=lambda r: (places.get(r.id, -1), r.created), default=None)


def fellow_runs(store: Store, record: RunRecord) -> list[RunRecord]:
    """The same recipe on the same data and encoding, on every stored split and seed."""
    paths = [(r, store.weights_path(r.id)) for r in store.records() if r.group == record.group]
    notes = load_weights(store.weights_path(record.id)).notes
    return [r for r, path in paths if path.exists() and load_weights(path).notes == notes]


def restore(store: Store, record: RunRecord, graph: Graph, device: torch.device) -> Trained:
    """For links, messages travel on all of the graph's edges, as nothing is held out any more."""
    weights, kind = load_weights(store.weights_path(record.id)), model_class(record.model)
    if kind.revision != record.revision:
        raise _unfit(record, f"the mathematics of {record.model} have changed")
    graph = _fitted(graph, record, weights)
    settings = Recipe(record.model, record.task, record.recipe, record.settings).validated()
    names = weights.notes["class_names"]
    if record.task == "node":
        view = visible_view(graph.adjacency, graph.features, _labels(graph, record, names), device)
        outputs = len(names)
    else:
        view = visible_view(with_loops(graph.adjacency, "drop"), graph.features, None, device)
        outputs = 2 * settings.link_width
    view, learners = replace(view, rarity=weights.arrays.get(RARITY)), []
    for member in range(record.ensemble):
        model = kind(settings, view, outputs)
        learner = Learner(model) if record.task == "node" else link_learner(model)
        prefix, arrays = f"{member}.", weights.arrays.items()
        own = {
            k.removeprefix(prefix): torch.from_numpy(v) for k, v in arrays if k.startswith(prefix)
        }
        learner.load_state_dict(own, assign=True)
        learners.append(learner.to(device).eval())
    return Trained(record, learners, view, names, graph.directed)


def _unfit(record: RunRecord, reason: str) -> UserError:
    return UserError(
        f"Run {record.id} cannot predict on this graph: {reason}.", "Run `dhgnn train` again."
    )


def _fitted(graph: Graph, record: RunRecord, weights: Weights) -> Graph:
    trained_on = weights.notes
    if graph.name != record.dataset:
        raise UserError(f"Run {record.id} was trained on {record.dataset}, not {graph.name}.")
    if graph.directed and not trained_on["directed"]:
        graph = as_undirected(graph)
    if graph.hash == record.data_hash and kept_encoding(graph) == trained_on["encoding"]:
        return graph
    if graph.directed != trained_on["directed"]:
        raise _unfit(record, "it was trained on directed edges, and these are undirected")
    if graph.encoding is None or trained_on["encoding"] is None:
        raise _unfit(record, "the data have changed, and nothing says what the features mean")
    if trained_on["tied_to_graph"]:
        raise _unfit(record, "the data have changed, and its weights belong to particular nodes")
    from dhgnn_cli.data.tables.encoding import reencode

    log.info("%s has changed since run %s: using that run's encoding.", graph.name, record.id)
    return replace(graph, features=reencode(graph, trained_on["encoding"]))


def _labels(graph: Graph, record: RunRecord, names: list[str]) -> np.ndarray:
    """The split's training labels, numbered as in training, for the models that read them."""
    try:
        train = node_split(graph, record.split % split_count(graph, "node")).train
    except UserError:
        train = np.flatnonzero(graph.labels != UNLABELLED)
    places = {name: place for place, name in enumerate(names)}
    # The last entry is where UNLABELLED, being -1, lands.
    renumbered = np.array(
        [*(places.get(name, UNLABELLED) for name in graph.class_names), UNLABELLED]
    )
    return renumbered[known_labels(graph.labels, train)]
