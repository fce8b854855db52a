from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from graph_files import dense
from hypothesis import given
from hypothesis import strategies as st

from dhgnn_cli.data.operators import oriented, scaled
from dhgnn_cli.data.synthetic import BlockModel, demo, generate


def probe(graph, *directions):
    """Held-out accuracy of ridge regression on the features and their neighbourhood sums."""
    x = dense(graph.features)
    sums = (scaled(oriented(graph.adjacency, way), 0.5, 0) @ x for way in directions)
    inputs, half = np.hstack([x, *sums, np.ones((graph.nodes, 1))]), graph.nodes // 2
    scores = []
    for seed in range(5):
        train, test = np.split(np.random.RandomState(seed).permutation(graph.nodes), [half])
        gram = inputs[train].T @ inputs[train] + 100 * np.eye(inputs.shape[1])
        weights = np.linalg.solve(gram, inputs[train].T @ np.eye(5)[graph.labels[train]])
        scores.append(np.mean((inputs[test] @ weights).argmax(axis=1) == graph.labels[test]))
    return np.mean(scores)


def test_direction_matters_on_demo():
    graph = demo()
    assert 0.45 < probe(graph) < 0.6
    assert probe(graph, "undirected") < 0.72
    assert 0.85 < probe(graph, "out", "in") < 0.95


def test_held_out_links_of_demo_can_be_told_from_random_pairs():
    graph, rng = demo(), np.random.default_rng(0)
    held, seen = np.split(rng.permutation(np.argwhere(graph.adjacency.toarray())), [700])
    outward, inward = (np.bincount(ends, minlength=graph.nodes) + 1 for ends in seen.T)
    affinity = np.ones((5, 5))
    np.add.at(affinity, tuple(graph.labels[seen.T]), 1)
    real, random = (
        outward[u] * inward[v] * affinity[graph.labels[u], graph.labels[v]]
        for u, v in (held.T, rng.integers(graph.nodes, size=(2, 700)))
    )
    assert np.mean(real[:, None] > random) > 0.8


@given(
    nodes=st.integers(150, 400),
    degree=st.floats(0, 12),
    classes=st.integers(2, 7),
    homophily=st.floats(0, 1),
    skew=st.floats(0, 1),
)
def test_edge_count_and_homophily_are_exact(nodes, degree, classes, homophily, skew):
    graph = generate("g", BlockModel(nodes, degree, 3, classes, homophily, skew))
    source, target = graph.adjacency.nonzero()
    assert abs(len(source) - nodes * degree) <= 0.5001
    same = np.sum(graph.labels[source] == graph.labels[target])
    assert abs(same - nodes * degree * homophily) <= 0.5001
    assert not np.any(source == target)
    assert np.ptp(np.bincount(graph.labels, minlength=classes)) <= 1


def test_two_dense_blocks_have_the_probabilities_of_appendix_a():
    graph = generate("g", BlockModel(1000, 500, 2, classes=2, homophily=0.2))
    members = np.eye(2)[graph.labels]
    density = members.T @ graph.adjacency @ members / 500**2
    assert density == pytest.approx(np.array([[0.2, 0.8], [0.8, 0.2]]))
    # Independent edges give each degree a variance of 2 · 500 · 0.2 · 0.8.
    assert graph.adjacency.sum(axis=1).var() == pytest.approx(160, rel=0.15)


def test_skew_makes_hubs():
    even = BlockModel(2000, 5, 1)
    for axis in (0, 1):
        assert generate("g", even).adjacency.sum(axis=axis).max() < 20
        assert generate("g", replace(even, skew=1)).adjacency.sum(axis=axis).max() > 100


def test_the_seed_alone_decides_the_graph():
    model = BlockModel(50, 2, 4)
    assert generate("a", model).hash == generate("b", model).hash
    assert generate("a", model).hash != generate("a", replace(model, seed=1)).hash


def test_sparse_features_are_binary_and_tell_of_the_class():
    graph = generate("g", BlockModel(2000, 1, 203, sparse=True))
    assert sp.issparse(graph.features)
    assert set(graph.features.data) == {1}
    assert probe(graph) > 0.35
