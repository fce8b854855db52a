"""The votes themselves: their values, and the labels that they must not hear."""

import numpy as np
import pytest
import scipy.sparse as sp
from voting import graph_from, relabelled, tangled_graph

from dhgnn_cli.data.columns import Column
from dhgnn_cli.estimators.votes import alike, linear
from dhgnn_cli.estimators.votes.around import clustering, summaries, unusual_edges
from dhgnn_cli.estimators.votes.description import Description
from dhgnn_cli.estimators.votes.evidence import Evidence
from dhgnn_cli.estimators.votes.tally import Operator, Ranks
from dhgnn_cli.tasks.labels import TARGETS

NODES = 120
RULES = {
    "own": {},
    "group": {"groups": np.random.default_rng(0).permutation(NODES) // 4},
    "time": {"node_time": np.random.default_rng(0).permutation(NODES) // 3 * 1.0},
}


def hidden_from(graph, node):
    if graph.node_time is not None:
        return graph.node_time >= graph.node_time[node]
    return np.arange(NODES) == node if graph.groups is None else graph.groups == graph.groups[node]


def random_matrix(rows, columns, seed):
    return sp.random_array((rows, columns), density=0.2, format="csr", rng=seed, dtype=np.float32)


@pytest.mark.parametrize("rule", RULES)
def test_an_operator_is_its_matrix_without_the_hidden_entries(rule):
    graph = tangled_graph(**RULES[rule])
    hearers, speakers = random_matrix(30, NODES, 0), random_matrix(30, NODES, 1)
    ballots, ranks = random_matrix(NODES, 5, 2), Ranks.of(graph)
    matrix = (hearers.T @ speakers).toarray()
    matrix[np.array([hidden_from(graph, node) for node in range(NODES)])] = 0
    operator = Operator("", ranks.sorted(hearers), ranks.sorted(speakers), ranks)
    np.testing.assert_allclose(operator.sums(ballots), matrix @ ballots.toarray(), rtol=1e-4)


def test_votes_by_hand():
    edges = [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 3), (4, 1), (4, 2), (4, 3)]
    graph = graph_from(np.transpose(edges), np.array([0, 1, 1, 2, 2, -1]))
    description = Description.fit(graph)
    found = Evidence.count(graph, TARGETS["class"].fit(graph), description, 8)
    names = [operator.name for operator in description.operators(graph)]
    shares, weights = (
        dict(zip(names, a[:, 0], strict=True)) for a in (found.shares, found.weights)
    )
    assert shares["out"] == pytest.approx([0, 2 / 3, 1 / 3])
    assert shares["in"] == pytest.approx([0, 1, 0])
    # Node 1 passes on half of node 3's label, and nothing of node 0's own.
    assert shares["out, two steps"] == pytest.approx([0, 0, 1])
    assert shares["out, like neighbours, equal"] == pytest.approx([0, 0, 1])
    assert [weights[name] for name in ("out", "in", "out, two steps")] == [3, 1, 0.5]
    assert np.isnan(found.shares[:, 5]).all()


@pytest.mark.parametrize("kind", ["class", "number", "multi"])
@pytest.mark.parametrize("rule", RULES)
def test_no_vote_holds_a_trace_of_a_hidden_label(rule, kind):
    graph = tangled_graph(kind, **RULES[rule])
    target, description = TARGETS[kind].fit(graph), Description.fit(graph)
    before = Evidence.count(graph, target, description, 4)
    for node in (0, 1, 20, 31, 64):
        after = Evidence.count(relabelled(graph, hidden_from(graph, node)), target, description, 4)
        own = (vars(found.of(np.array([node]))) for found in (before, after))
        np.testing.assert_equal(*own)
        if rule != "time":
            assert not np.array_equal(before.shares, after.shares, equal_nan=True)
            assert not np.array_equal(before.guesses, after.guesses)


def test_nearest_rows_are_those_of_the_full_product():
    rows = random_matrix(60, 40, 3).toarray()
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    found, full = alike.nearest(sp.csr_array(unit), 5).toarray(), unit @ unit.T
    full[full < np.sort(full)[:, [-5]]] = 0
    np.testing.assert_allclose(found, full, atol=1e-5)


def test_the_search_passes_over_a_hub_that_it_cannot_afford(monkeypatch):
    monkeypatch.setattr(alike, "FREE_STEPS", 0)
    pairs = np.column_stack([np.ones(200), np.eye(100).repeat(2, axis=0)]) / 2**0.5
    found = alike.nearest(sp.csr_array(pairs), 5).toarray()
    np.testing.assert_allclose(found, np.kron(np.eye(100), [[1, 0.5], [0.5, 1]]), atol=1e-6)


def test_the_regression_solves_the_ridge_equations():
    rows, wanted = random_matrix(40, 6, 4), random_matrix(40, 3, 5).toarray()
    exact = np.linalg.solve((rows.T @ rows).toarray() + linear.PENALTY * np.eye(6), rows.T @ wanted)
    np.testing.assert_allclose(linear.Regression.fit(rows, wanted).weights, exact, atol=1e-4)


def test_summaries_of_neighbours_by_hand():
    edges = [(0, 1), (0, 2), (0, 3), (1, 2)]
    amounts = Column("amount", "number", np.array([1.0, 1, 7, 5]))
    graph = graph_from(np.transpose(edges), np.array([0, 1, 0, 1]), edge_columns=[amounts])
    found = summaries(graph.adjacency, np.array([[9], [1], [3], [np.nan]]))[:, :, 0]
    np.testing.assert_equal(found, [[2, 1, 3, 1], [3, 3, 3, 0], [np.nan] * 4, [np.nan] * 4])
    assert clustering(graph.adjacency + graph.adjacency.T) == pytest.approx([1 / 3, 1, 1, 0])
    # Node 0 mostly pays 1, so node 3 got 6 more than usual.
    assert unusual_edges(graph, ["amount"])[1][1:, 0].tolist() == [0, 0, 6]
