from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from small_graphs import block_graph

from dhgnn_cli.analysis.heuristics import hard_targets, link_heuristics
from dhgnn_cli.analysis.pairs import MANY_PAIRS
from dhgnn_cli.data.link_splits import forbidden_pairs


def dense_scores(graph):
    a = graph.adjacency.toarray().astype(float)
    u, out, into = np.maximum(a, a.T), a.sum(1), a.sum(0)
    s = a / np.sqrt(np.maximum(np.outer(out, into), 1))
    x = graph.features
    if not isinstance(x, np.ndarray):
        x = x.toarray()
        x = x * np.log1p(len(x) / (1 + (x != 0).sum(0)))
    x = x / np.linalg.norm(x, axis=1, keepdims=True)
    return {
        "degree product": np.outer(out, into),
        "resource allocation": u / np.maximum(u.sum(0), 1) @ u,
        "three-step paths": s @ s.T @ s,
        "feature cosine": x @ x.T,
    }


@pytest.mark.parametrize("sparse", [False, True])
def test_heuristics_equal_their_dense_formulas(sparse):
    graph = block_graph(sparse=sparse)
    pairs = np.random.default_rng(0).integers(graph.nodes, size=(2, 2000))
    heuristics = link_heuristics(graph.adjacency, graph.features)
    for name, scores in dense_scores(graph).items():
        found = heuristics[name]
        np.testing.assert_allclose(found.of_pairs(pairs), scores[tuple(pairs)], atol=1e-5)
        np.testing.assert_allclose(found.of_sources(pairs[0, :9]), scores[pairs[0, :9]], atol=1e-5)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_pairs_that_point_at_hubs_equal_the_dense_formulas(threads):
    graph, random = block_graph(nodes=300, sparse=True), np.random.default_rng(0)
    edges = graph.adjacency.toarray()
    edges[5:, :5] = 1
    graph = replace(graph, adjacency=sp.csr_array(edges))
    pairs = random.integers(300, size=(2, 2 * MANY_PAIRS))
    pairs[1, ::2] %= 5
    heuristics = link_heuristics(graph.adjacency, graph.features)
    for name in ("resource allocation", "three-step paths"):
        assert 0 < heuristics[name]._cheaper_from_target(pairs).mean() < 1
    for name, scores in dense_scores(graph).items():
        found = heuristics[name].of_pairs(pairs, threads)
        np.testing.assert_allclose(found, scores[tuple(pairs)], atol=1e-5)


@pytest.mark.parametrize("name", ["resource allocation", "feature cosine"])
def test_a_symmetric_heuristic_ties_a_pair_with_its_reverse(name):
    graph = block_graph(sparse=True)
    pairs = np.random.default_rng(0).integers(graph.nodes, size=(2, 2000))
    score = link_heuristics(graph.adjacency, graph.features)[name].of_pairs
    np.testing.assert_array_equal(score(pairs), score(pairs[::-1]))


def test_hard_targets_are_allowed_and_hold_each_heuristics_favourite():
    graph, sources = block_graph(nodes=300), np.arange(0, 300, 17)
    forbidden = forbidden_pairs(graph, "standard")
    heuristics = link_heuristics(graph.adjacency, graph.features)
    targets = hard_targets(heuristics, sources, forbidden, np.arange(300))
    allowed = (forbidden.toarray() + np.eye(300)) == 0
    for source, row in zip(sources, targets, strict=True):
        assert len(set(row)) == 100 and allowed[source, row].all()
        for scores in dense_scores(graph).values():
            assert scores[source, row].max() == pytest.approx(scores[source, allowed[source]].max())
