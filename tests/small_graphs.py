"""Small graphs and short trainings that many tests share."""

from dataclasses import replace

import numpy as np
import torch

from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.synthetic import BlockModel, generate
from dhgnn_cli.recipe import Recipe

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


def same_weights(first, second):
    pairs = zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    return all(torch.equal(a, b) for a, b in pairs)


def scores_of(document):
    """Of a `train --json` document: what must not depend on where or when its runs ran."""
    return [(r["id"], r["best_epoch"], r["val"], r["test"]) for r in document["runs"]]
