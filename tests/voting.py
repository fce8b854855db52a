"""Graphs on which the known labels matter, for the tests of trees and votes."""

from dataclasses import replace

import numpy as np

from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.models.estimator import Context
from dhgnn_cli.models.registry import model_class
from dhgnn_cli.tasks.node import NodeTask


def graph_from(ends, labels, columns=(), edge_columns=(), **fields):
    nodes, ends = len(labels), np.array(ends, np.int32)
    kind = "multi" if labels.ndim == 2 else "number" if labels.dtype.kind == "f" else "class"
    width = {"multi": labels.shape[-1], "number": 0, "class": labels.max() + 1}[kind]
    names = {column.name for column in edge_columns}
    roles = {role: role for role in ("weight", "type") if role in names}
    return Graph(
        "made",
        np.zeros((nodes, 0), np.float32),
        adjacency_from_edges(*ends, nodes),
        labels,
        tuple(f"c{n}" for n in range(int(width))),
        label_kind=kind,
        columns=tuple(columns),
        edge_table=EdgeTable(ends, tuple(edge_columns), **roles) if edge_columns else None,
        **fields,
    )


def labels_from(communities, kind):
    if kind == "number":
        return communities + np.random.default_rng(0).normal(0, 0.1, len(communities))
    if kind == "multi":
        each = np.eye(communities.max() + 1, dtype=np.int8)
        return each[communities] | each[communities - 1]
    return communities


def community_graph(kind="class", classes=4, nodes=400, shift=0):
    """Most edges run from a community to the one `shift` further. Nothing else tells them apart."""
    random = np.random.default_rng(1)
    communities = np.arange(nodes) % classes
    sources = random.integers(nodes, size=8 * nodes)
    inside = classes * random.integers(nodes // classes, size=len(sources))
    targets = inside + (communities[sources] + shift) % classes
    strays = random.random(len(sources)) < 0.1
    targets[strays] = random.integers(nodes, size=strays.sum())
    return graph_from([sources, targets], labels_from(communities, kind))


def tangled_graph(kind="class", classes=12, nodes=120, **fields):
    """Every way back to a node: self-loops, twins, returned and repeated edges, shared words."""
    random = np.random.default_rng(2)
    ends = random.integers(nodes, size=(2, 4 * nodes))
    ends = ends[:, ends[0] >= 10]
    twins = [(twin, shared) for twin in range(10) for shared in (0, 1, 20, 21)]
    loops = np.tile(np.arange(10, nodes, 2), (2, 1))
    returned = ends[::-1, ends[1] >= 10][:, ::3]
    ends = np.hstack([ends, returned, ends[:, :40], np.transpose(twins), loops])
    texts = [" ".join(f"w{word}" for word in random.integers(30, size=5)) for _ in range(nodes)]
    columns = [Column("text", "text", np.array(texts, np.dtypes.StringDType()))]
    edge_columns = [
        Column("weight", "number", random.normal(size=ends.shape[1])),
        Column("type", "category", random.integers(2, size=ends.shape[1]), ("a", "b")),
    ]
    labels = labels_from(random.permutation(nodes) % classes, kind)
    return graph_from(ends, labels, columns, edge_columns, **fields)


def relabelled(graph, nodes):
    """With other labels on these nodes."""
    labels, count = graph.labels.copy(), len(graph.class_names)
    if graph.label_kind == "class":
        labels[nodes] = (labels[nodes] + 1) % count
    else:
        labels[nodes] = 1 - labels[nodes] if graph.label_kind == "multi" else labels[nodes] + 7
    return replace(graph, labels=labels)


def unfitted(name, target, seed=0, **settings):
    method = model_class(name)
    return method.estimator("node")(method, method.schema(**settings), target, Context((seed,)))


def fitted(name, graph, /, seed=0, **settings):
    """The estimator, its task, and its answers."""
    task = NodeTask(graph, 0)
    estimator = unfitted(name, task.target, seed, **settings)
    estimator.fit(task.problem)
    return estimator, task, estimator.answers(task.questions())


def score_of(name, graph, /, **settings):
    _, task, answers = fitted(name, graph, **settings)
    return task.evaluate(answers).test.scores[task.target.metric]
