import math

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from dhgnn_cli.analysis import hops as hops_module
from dhgnn_cli.analysis import walks as walks_module
from dhgnn_cli.analysis.homophily import measures
from dhgnn_cli.analysis.hops import directed_links, distance_ratios, hop_ratios
from dhgnn_cli.analysis.likeness import SameClass
from dhgnn_cli.analysis.profile import profile
from dhgnn_cli.analysis.walks import walk_ratios
from dhgnn_cli.data.graph import Graph, adjacency_from_edges


def graph_of(edges, labels, features=None, directed=True):
    source, target = np.array(edges, int).reshape(-1, 2).T
    labels = np.array(labels)
    return Graph(
        "g",
        np.zeros((len(labels), 1), np.float32) if features is None else features,
        adjacency_from_edges(source, target, len(labels), undirected=not directed),
        labels,
        tuple(map(str, range(labels.max() + 1))),
        directed,
    )


@st.composite
def graphs(draw):
    """Up to three blocks of sources, with loops, dead ends, unlabelled nodes and many classes."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    nodes = draw(st.sampled_from([1, 2, 9, 64, 65, 150]))
    edges = random.integers(nodes, size=(nodes * draw(st.sampled_from([1, 2, 12])), 2))
    labels = random.integers(-1, draw(st.sampled_from([1, 3, 11])), nodes)
    return graph_of(edges, labels, directed=draw(st.booleans()))


def ratios(rows):
    return [row["ratio"] for row in rows]


def test_measures_worked_by_hand():
    # Between labelled nodes: three edges 0→0, one 0→1, one 1→0 and one 1→1.
    edges = [(0, 1), (1, 0), (1, 2), (0, 3), (3, 4), (4, 2), (5, 0), (2, 5)]
    graph = graph_of(edges, [0, 0, 0, 1, 1, -1])
    ends = -(2 / 3 * math.log(2 / 3) + 1 / 3 * math.log(1 / 3))
    given_other = 2 / 3 * -(0.75 * math.log(0.75) + 0.25 * math.log(0.25)) + math.log(2) / 3
    assert measures(graph) == pytest.approx(
        {
            "node": (1 / 2 + 1 + 1 + 0) / 4,
            "edge": 4 / 6,
            "class": (3 / 4 - 3 / 5) + (1 / 2 - 2 / 5),
            "adjusted": (4 / 6 - 5 / 9) / (1 - 5 / 9),
            "informativeness": 1 - given_other / ends,
        }
    )


def test_undefined_measures_are_none():
    assert set(measures(graph_of([(0, 1)], [-1, -1])).values()) == {None}
    assert set(measures(graph_of([], [0, 1])).values()) == {None}
    assert list(measures(graph_of([(0, 1)], [0, 0])).values()) == [1, 1, None, None, None]


def test_class_matrices_and_reciprocity():
    graph = graph_of([(0, 1), (1, 0), (0, 2), (1, 2), (2, 2)], [0, 0, 1])
    result = profile(graph, 1).result
    assert result["class_matrix"]["directed"] == [[0.4, 0.4], [0, 0.2]]
    assert result["class_matrix"]["undirected"] == [[2 / 7, 2 / 7], [2 / 7, 1 / 7]]
    assert result["class_matrix_by_row"]["directed"] == [[0.5, 0.5], [0, 1]]
    assert result["reciprocity"] == 0.5


@given(graphs())
def test_distances_agree_with_networkx(graph):
    network = nx.from_scipy_sparse_array(graph.adjacency, create_using=nx.DiGraph)
    labels, columns = graph.labels, profile(graph, 4).columns()
    for name, view in [("forward", network), ("backward", network.reverse())][: 1 + graph.directed]:
        expected = np.full((4, graph.nodes), np.nan)
        for node in np.flatnonzero(labels >= 0):
            for hop, ring in zip(range(5), nx.bfs_layers(view, [node]), strict=False):
                classes = labels[ring][labels[ring] >= 0]
                if hop and len(classes):
                    expected[hop - 1, node] = np.mean(classes == labels[node])
        found = [columns[f"{name}_{hop}"] for hop in range(1, 5)]
        np.testing.assert_allclose(found, expected, atol=1e-6)
        counts = [row["nodes"] for row in hop_ratios(graph, 4)[name]]
        assert counts == np.isfinite(expected).sum(axis=1).tolist()


@given(graphs())
def test_walks_agree_with_powers_of_the_dense_matrix(graph):
    step = graph.adjacency.toarray().astype(float)
    np.fill_diagonal(step, 0)
    step /= np.maximum(step.sum(axis=1, keepdims=True), 1)
    labels = graph.labels
    found = walk_ratios(directed_links(graph)["forward"], labels, 3)
    for hop, values in enumerate(found.values, 1):
        chances = np.linalg.matrix_power(step, hop) * (labels >= 0)
        with np.errstate(invalid="ignore"):
            expected = (chances * (labels[:, None] == labels)).sum(axis=1) / chances.sum(axis=1)
        np.testing.assert_allclose(values, expected[found.nodes], atol=1e-6)
        assert np.isfinite(values).sum() == np.isfinite(expected[labels >= 0]).sum()


def test_appendix_a():
    labels = np.repeat([0, 1], 500)
    chance = np.where(labels[:, None] == labels, 0.2, 0.8)
    edges = np.argwhere(np.random.default_rng(0).random(chance.shape) < chance)
    result = profile(graph_of(edges, labels), 2).result
    for direction in ("forward", "backward"):
        assert ratios(result["walk"][direction]) == pytest.approx([0.1997, 0.6804], abs=0.002)
    assert "heterophilic" in result["summary"][0]
    assert "from hop 1 to hop 2" in result["summary"][1]
    assert len(result["summary"]) == 2


@pytest.fixture(scope="module")
def large():
    random = np.random.default_rng(0)
    return graph_of(random.integers(1500, size=(4000, 2)), random.choice([0, 0, 0, 1, -1], 1500))


def test_intervals_cover_the_exact_mean_as_often_as_they_claim(large):
    links = directed_links(large)["forward"]
    classes = SameClass(large.labels)
    exact = distance_ratios(links, classes, 2).rows()[1]
    assert exact["interval"] is None
    samples = [distance_ratios(links, classes, 2, 128, seed).rows()[1] for seed in range(300)]
    low, high = np.array([row["interval"] for row in samples]).T
    assert 0.91 < np.mean((low <= exact["ratio"]) & (exact["ratio"] <= high)) < 0.99


def test_a_graph_past_the_budget_is_sampled_unless_exact(large, monkeypatch):
    monkeypatch.setattr(hops_module, "WORK_BUDGET", 1000)
    monkeypatch.setattr(walks_module, "WORK_BUDGET", 1000)
    exact, sampled = profile(large, 3, exact=True), profile(large, 3)
    assert exact.result["sampled"] == {}
    assert sampled.result["sampled"]["backward"] == 512
    some, every = sampled.columns()["backward_2"], exact.columns()["backward_2"]
    measured = np.isfinite(some)
    assert measured.sum() == sampled.result["backward"][1]["nodes"] <= 512
    assert (some[measured] == every[measured]).all()
    low, high = sampled.result["walk"]["forward"][2]["interval"]
    assert low < exact.result["walk"]["forward"][2]["ratio"] < high < low + 0.04
    errors = sampled.columns()["walk_forward_3"] - exact.columns()["walk_forward_3"]
    assert 0 < np.nanmean(abs(errors)) < 0.03


@pytest.mark.parametrize("kind", [np.array, sp.csr_array])
def test_feature_similarity_worked_by_hand(kind):
    features = kind(np.array([[2, 0], [3, 4], [0, 1], [0, 0]], np.float32))
    found = profile(graph_of([(0, 1), (0, 3), (1, 2), (1, 0), (2, 2)], [-1] * 4, features), 2)
    similarity = found.result["feature_similarity"]
    assert similarity["random_pairs"] == pytest.approx((0.6 + 0.8 + 0) / 3)
    np.testing.assert_allclose(found.columns()["similarity_forward_1"], [0.6, 0.7, np.nan, np.nan])
    assert similarity["backward"][0]["ratio"] == pytest.approx((0.6 + 0.6 + 0.8) / 3)
    # 0→1→0, 0→1→2 and 1→0→1 are equally likely, with cosines 1, 0 and 1.
    assert ratios(similarity["forward"]) == pytest.approx([0.65, 2 / 3], abs=0.015)
    assert "more alike than random pairs" in found.result["summary"][0]


@pytest.mark.parametrize("edges", [[], [(0, 0)], [(0, 1)]])
def test_hops_out_of_reach_have_no_ratio(edges):
    result = profile(graph_of(edges, [0, 1], np.ones((2, 1), np.float32)), 3, features=True).result
    for rows in (result, result["walk"], result["feature_similarity"]):
        assert rows["forward"][2] == {"hop": 3, "ratio": None, "nodes": 0, "interval": None}
