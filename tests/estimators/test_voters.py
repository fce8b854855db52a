"""`trees` and `votes` on the node task."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from voting import (
    community_graph,
    fitted,
    graph_from,
    relabelled,
    score_of,
    tangled_graph,
    unfitted,
)

from dhgnn_cli.data.columns import Column
from dhgnn_cli.estimators.votes import network
from dhgnn_cli.weights import load_weights, save_weights

BOTH = pytest.mark.parametrize("name", ["trees", "votes"])
NO_EDGES = np.zeros((2, 0))


@BOTH
@pytest.mark.parametrize(
    ("kind", "classes", "shift"),
    [
        ("class", 2, 0),
        ("class", 4, 1),
        ("class", 20, 0),
        ("class", 20, 1),
        ("class", 110, 0),
        ("number", 4, 0),
        ("multi", 40, 0),
    ],
)
def test_neighbours_labels_are_learnt(name, kind, classes, shift):
    graph = community_graph(kind, classes, max(400, 10 * classes), shift)
    rounds = {"rounds": 100} if name == "trees" else {"networks": 1, "rounds": 15}
    assert score_of(name, graph, **rounds) > 85


@BOTH
@pytest.mark.parametrize("classes", [2, 10])
def test_random_labels_score_at_chance_among_twins(name, classes):
    """Twins share all but their own labels, so a vote is a little lower for a node's own class."""
    nodes = np.arange(1200)
    labels = np.random.default_rng(0).integers(classes, size=len(nodes))
    graph = graph_from(
        np.hstack([[nodes, nodes % 30], [nodes % 30, nodes], [nodes, nodes]]), labels
    )
    estimator, task, answers = fitted(name, graph)
    assert abs(task.evaluate(answers).test.scores["accuracy"] - 100 / classes) < 8
    train = task.split.train
    assert task.target.score(estimator.scorer(graph)(train), labels[train]) < 100 / classes + 20


@BOTH
def test_a_seed_gives_one_result_whatever_the_test_labels(name):
    graph = community_graph()
    _, task, answers = fitted(name, graph, rounds=5)
    np.testing.assert_equal(fitted(name, relabelled(graph, task.split.test), rounds=5)[2], answers)
    assert not np.array_equal(fitted(name, graph, seed=1, rounds=5)[2]["test"], answers["test"])


@BOTH
@pytest.mark.parametrize("kind", ["class", "number", "multi"])
def test_stored_weights_give_the_same_outputs_and_none_needs_its_own_label(name, kind, tmp_path):
    graph = tangled_graph(kind)
    estimator, task, answers = fitted(name, graph, rounds=10)
    save_weights(tmp_path / "weights", estimator.weights())
    loaded = unfitted(name, task.target)
    loaded.load(load_weights(tmp_path / "weights"), graph)
    seen = tangled_graph(kind).with_labels_of(task.split.train)
    np.testing.assert_allclose(loaded.scorer(seen)(task.split.test), answers["test"], atol=1e-5)
    node = np.array([0])
    np.testing.assert_equal(*(loaded.scorer(g)(node) for g in (graph, relabelled(graph, node))))


@BOTH
def test_what_graphs_share_changes_no_output(name):
    """A graph with one input replaced reuses the work on the others. A copy of it cannot."""
    graph, random = tangled_graph(classes=3), np.random.default_rng(0)
    number = Column("x", "number", graph.labels + random.normal(size=graph.nodes))
    estimator, task, _ = fitted(name, replace(graph, columns=(*graph.columns, number)), rounds=30)
    graph, nodes = task.problem.graph, np.arange(graph.nodes)

    def shuffled(column):
        return column.take(random.permutation(len(column.values)))

    others = [graph.with_column(shuffled(column)) for column in graph.columns]
    others += [graph.with_edge_column(shuffled(column)) for column in graph.edge_table.columns]
    for other in [*others, graph.with_labels(random.permutation(graph.labels))]:
        whole, shared = (estimator.scorer(own)(nodes) for own in (graph, other))
        afresh = unfitted(name, task.target)
        afresh.load(estimator.weights(), graph)
        afresh.regression = estimator.regression
        np.testing.assert_equal(shared, afresh.scorer(replace(other))(nodes))
        assert not np.array_equal(shared, whole)


@BOTH
def test_new_nodes_are_predicted_from_labels_that_training_never_saw(name):
    graph = community_graph()
    estimator = fitted(name, graph, rounds=50)[0]
    ends = np.array(graph.adjacency.nonzero())
    # A second, separate copy of the graph, in which the communities have other classes.
    labels = np.append(graph.labels, (graph.labels + 1) % 4)
    grown, new = graph_from(np.hstack([ends, ends + 400]), labels), np.arange(400, 800)
    assert np.mean(estimator.scorer(grown)(new).argmax(1) == labels[new]) > 0.9


@BOTH
def test_a_new_node_without_edges_gets_no_more_certainty_than_the_others(name):
    graph = community_graph()
    grown = graph_from(graph.adjacency.nonzero(), np.append(graph.labels, -1))
    spreads = np.ptp(fitted(name, graph, rounds=30)[0].scorer(grown)(np.arange(401)), axis=1)
    assert spreads[-1] < spreads[:-1].max()


@BOTH
def test_words_still_predict_in_a_graph_without_labels(name):
    labels = np.arange(600) % 40
    texts = np.array([f"about t{label} and w{n % 7}" for n, label in enumerate(labels)], "T")
    graph = graph_from(NO_EDGES, labels, [Column("text", "text", texts)])
    outputs = fitted(name, graph, rounds=20)[0].scorer(graph.with_labels_of([]))(np.arange(600))
    assert np.mean(outputs.argmax(1) == labels) > 0.95


@BOTH
def test_a_split_in_time_is_learnt(name):
    graph = replace(community_graph(nodes=800), node_time=np.arange(800.0))
    assert score_of(name, graph, rounds=50) > 85


@BOTH
@pytest.mark.parametrize("labels", [np.arange(5) % 2, np.arange(12) % 10, np.arange(4.0)])
def test_a_graph_with_next_to_nothing_gets_finite_outputs(name, labels):
    assert np.isfinite(fitted(name, graph_from(NO_EDGES, labels))[2]["test"]).all()


@pytest.mark.parametrize("classes", [4, 20])
def test_trees_without_the_graph_read_only_a_nodes_own_columns(classes):
    graph = community_graph(classes=classes)
    assert score_of("trees", graph, graph=False) < 100 / classes + 12
    graph = replace(graph, columns=(Column("x", "number", graph.labels * 1.0),))
    alone = graph_from(NO_EDGES, graph.labels, graph.columns)
    answers = [fitted("trees", own, graph=False, rounds=60)[2] for own in (graph, alone)]
    np.testing.assert_equal(*answers)
    assert score_of("trees", graph, graph=False, rounds=60) > 85


def test_trees_combine_common_categories_beside_a_column_of_many():
    first, second = np.random.default_rng(0).integers(2, size=(2, 600))
    columns = [Column(n, "category", own, ("a", "b")) for n, own in (("x", first), ("y", second))]
    columns.append(Column("town", "category", np.arange(600) % 100, tuple(map(str, range(100)))))
    assert score_of("trees", graph_from(NO_EDGES, first ^ second, columns), rounds=100) > 95


@BOTH
def test_dense_vectors_are_learnt(name):
    labels = np.arange(400) % 3
    random = np.random.default_rng(0)
    vectors = np.float32(random.normal(size=(400, 80)) + random.normal(size=(3, 80))[labels] / 2)
    graph = graph_from(NO_EDGES, labels, [Column("v", "matrix", vectors)])
    assert score_of(name, graph, rounds=20) > 90


def test_the_networks_slopes_match_finite_differences():
    random = np.random.default_rng(0)
    votes, trust, columns, start = map(random.standard_normal, [(5, 2, 3), (5, 2), (5, 4), (5, 3)])
    batch = network.Batch(votes, trust, columns, np.tile([2, 0], (5, 1)), start)
    own = {n: random.standard_normal(v.shape) for n, v in network.initial(batch, 4, random).items()}
    kept, errors = random.integers(2, size=(5, 8)), random.standard_normal((5, 3))

    def loss(own):
        lengths = np.linalg.norm(own["columns"], axis=1)
        return (network.forward(own, batch, kept)[0] * errors).sum() + 0.3 * lengths.sum()

    slopes = network.backward(own, batch, network.forward(own, batch, kept)[1], errors, 0.3)
    for name, value in own.items():
        nudge = 1e-7 * random.standard_normal(value.shape)
        change = loss(own | {name: value + nudge}) - loss(own)
        assert change == pytest.approx((slopes[name] * nudge).sum(), rel=1e-3)


def test_neither_imports_a_slow_library_and_lightgbm_stays_whole():
    script = """if True:
        import sys
        from dhgnn_cli.cli.app import main

        def train(*flags):
            try:
                main(["train", "--splits=0", "--threads=2", *flags])
            except SystemExit as stop:
                assert not stop.code

        train("--model=trees", "--model=votes", "--set=rounds=5")
        assert not {"torch", "sklearn", "pandas"} & set(sys.modules)
        import lightgbm

        assert lightgbm.LGBMRegressor(n_estimators=1).fit([[0], [1]], [3, 3]).predict([[0]]) == 3
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
