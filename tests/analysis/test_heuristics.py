import numpy as np
import pytest
from small_graphs import block_graph

from dhgnn_cli.analysis.heuristics import hard_targets, link_heuristics
from dhgnn_cli.data.splits import forbidden_pairs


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
