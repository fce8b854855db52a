"""Small graphs and short trainings that many tests share."""

from dataclasses import replace

import numpy as np

from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.synthetic import BlockModel, generate
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.runs.run import build_task, fit_estimator

QUICK = {"epochs": 6, "hidden": 16, "layers": 2}
QUICK_FLAGS = [f"--set={key}={value}" for key, value in QUICK.items()]


def block_graph(nodes=120, sparse=False, **fields):
    model = BlockModel(
        nodes, degree=5, features=300 if sparse else 8, classes=3, skew=0.5, sparse=sparse
    )
    return replace(generate("blocks", model), **fields)


def graph_of(edges, labels, features=None, directed=True):
    source, target = np.array(edges).reshape(-1, 2).T
    adjacency = adjacency_from_edges(source, target, len(labels), undirected=not directed)
    features = np.ones((len(labels), 1)) if features is None else features
    names = tuple(map(str, range(max(labels) + 1)))
    return Graph(
        "tiny", np.array(features, np.float32), adjacency, np.array(labels), names, directed
    )


def quick(task="node", model="dhgnn", **settings):
    return Recipe(model, task, "default", QUICK | settings)


def fitted(job, on_epoch=None):
    """The estimator, the summary of its fit, and the problem that it was given."""
    task = build_task(job)
    return *fit_estimator(job, task, on_epoch=on_epoch), task.problem


def same_weights(first, second):
    first, second = first.weights(), second.weights()
    equal = (
        np.array_equal(a, second.arrays[k], a.dtype.kind == "f") for k, a in first.arrays.items()
    )
    return (
        first.notes == second.notes and first.arrays.keys() == second.arrays.keys() and all(equal)
    )


def scores_of(document):
    """Of a `train --json` document: what must not depend on where or when its runs ran."""
    return [(r["id"], r["best_epoch"], r["val"], r["test"]) for r in document["runs"]]
