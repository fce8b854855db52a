"""Links split by time, and what a fit may not learn from."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from small_graphs import fitted, quick, same_weights

from dhgnn_cli.analysis.heuristics import time_heuristics
from dhgnn_cli.data.columns import Column, EdgeTable
from dhgnn_cli.data.edges import EdgeSet
from dhgnn_cli.data.features import plain_features
from dhgnn_cli.data.graph import Graph, adjacency_from_edges
from dhgnn_cli.data.link_splits import link_split
from dhgnn_cli.errors import UserError
from dhgnn_cli.recipe import Recipe
from dhgnn_cli.runs.job import Job
from dhgnn_cli.runs.run import build_task, run
from dhgnn_cli.tasks.link_training import earlier_periods

NODES = 200


def timed(ends, times=None, values=None, sizes=None, directed=True):
    ends = np.array(ends, np.int32)
    count = ends.shape[1]
    times = np.arange(count) if times is None else times
    values = np.arange(count) % 7 - 2 if values is None else values
    given = {"time": times, "rating": values}
    columns = tuple(Column(name, "number", np.array(own, float)) for name, own in given.items())
    own = () if sizes is None else (Column("size", "number", sizes),)
    return Graph(
        "timed",
        plain_features(own, NODES),
        adjacency_from_edges(*ends, NODES, undirected=not directed),
        np.full(NODES, -1),
        (),
        directed,
        columns=own,
        edge_table=EdgeTable(ends, columns, weight="rating", time="time"),
    )


def chance_ends(count=2000, nodes=NODES, seed=0):
    return np.random.default_rng(seed).integers(nodes, size=(2, count))


def fashions(count=3000):
    """All nodes are as popular in the end, but only ten at a time are linked to."""
    random = np.random.default_rng(0)
    in_fashion = (np.arange(count) // 60 + random.integers(10, size=count)) % 40
    return np.hstack([chance_ends(400), [random.integers(NODES, size=count), in_fashion]])


def as_set(pairs, directed=True):
    return set(map(tuple, (pairs if directed else np.sort(pairs, axis=0)).T.tolist()))


def trees(**settings):
    return Recipe("trees", "link", "default", {"rounds": 30, "link_edges": 900} | settings)


def dhgnn_recipe(**settings):
    return quick("link", pair_inputs="paths", hard_negatives=0.2, adj_coef=0.5, **settings)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("index", [0, 4])
def test_a_period_asks_for_its_new_links_between_known_nodes(index, directed):
    # Nodes keep arriving, pairs repeat, and four edges share each time.
    ends = chance_ends() % (20 + np.arange(2000) // 25)
    ends = ends[:, ends[0] != ends[1]][:, :1600]
    graph = timed(ends, np.arange(1600) // 4, directed=directed)
    split, total = link_split(graph, index), 1600 - 80 * index
    cuts = [int(share * total) for share in (0.8, 0.85, 1)]
    assert split.protocol == "time"
    assert as_set(split.train, directed) == as_set(ends[:, : cuts[0]], directed)
    questions = build_task(Job(graph, trees(), index)).questions().values()
    for part, asked, start, end in zip(
        (split.val, split.test), questions, cuts, cuts[1:], strict=False
    ):
        before, during = as_set(ends[:, :start], directed), as_set(ends[:, start:end], directed)
        seen = set(ends[:, :start].ravel())
        new = {pair for pair in during - before if seen.issuperset(pair)}
        assert as_set(part.edges, directed) == new and part.edges.shape[1] == len(new)
        strangers = len(during - before - new)
        assert part.left_out == {
            "repeated": len(during & before),
            "new_node": strangers,
            "no_negative": 0,
        }
        assert strangers and (part.non_edges[0] == part.edges[0]).all()
        assert not as_set(part.non_edges, False) & as_set(ends[:, :end], False)
        assert seen.issuperset(asked.items.ravel())
        assert np.array_equal(asked.graph.edge_table.ends, ends[:, :start])
    negatives = np.hstack([split.val.non_edges, split.test.non_edges])
    assert len(as_set(negatives, directed)) == negatives.shape[1]


def test_a_source_that_links_to_every_node_has_no_negative():
    ring = [np.arange(1, 81), np.arange(1, 81) % 80 + 1]
    # The last 16 of node 0's links are the test period, and node 81 alone stays free.
    ends = np.hstack(
        [[[81], [1]], ring, [[0] * 64, range(1, 65)], [[5], [9]], [[0] * 16, range(65, 81)]]
    )
    test = link_split(timed(ends, [0] * 145 + [1] + [2] * 16), 0).test
    assert test.non_edges.tolist() == [[0], [81]] and test.left_out["no_negative"] == 15


def test_an_edge_without_a_time_is_in_no_period_and_is_no_negative():
    ends = chance_ends(3000, nodes=80)
    graph = timed(ends, np.where(np.arange(3000) % 3, np.arange(3000), np.nan))
    task = build_task(Job(graph, trees(), 0))
    assert not np.isnan(task.questions()["test"].graph.edge_table.column("time").values).any()
    assert not as_set(task.split.val.non_edges) & as_set(ends[:, ::3])


def test_times_that_cannot_be_split_are_refused():
    with pytest.raises(UserError, match="fewer than three times"):
        link_split(timed(chance_ends(), np.arange(2000) % 2), 0)
    with pytest.raises(UserError, match="no new link"):
        link_split(timed(np.tile(chance_ends(100), 10)), 0)
    with pytest.raises(UserError, match="have no time"):
        link_split(replace(timed(chance_ends()), edge_table=None), 0, "time")


def test_training_predicts_later_edges_from_earlier_ones():
    ends = chance_ends()
    problem = build_task(Job(timed(ends), trees(), 0)).problem
    rehearsals = list(earlier_periods(problem, 4))
    assert len(rehearsals) == 4
    for rehearsal in rehearsals:
        last = int(rehearsal.graph.edge_table.column("time").values.max())
        assert as_set(rehearsal.edges) <= as_set(ends[:, last + 1 : 1610])
        assert not EdgeSet(rehearsal.graph.adjacency).holds(rehearsal.edges).any()


def test_recency_and_recent_popularity_by_hand():
    heuristics = time_heuristics(timed([[0, 0, 1, 3], [1, 2, 2, 0]], [10, 20, 30, 1000]))
    recency, popularity = (heuristics[n].of_sources(np.array([4]))[0, :5] for n in heuristics)
    assert recency.tolist() == [1, 0.75, 0.75, 1, 0]
    weights = 0.5 ** (np.array([0.75, 0.5, 0.25]) / 0.03)
    np.testing.assert_allclose(popularity, [1, weights[0], weights[1:].sum(), 0, 0], rtol=1e-5)


@pytest.mark.parametrize("recipe", [trees(), dhgnn_recipe()], ids=["trees", "dhgnn"])
def test_nothing_later_reaches_a_fit(recipe):
    ends, values, sizes = chance_ends(nodes=150), np.arange(2000) % 7 - 2.0, np.arange(200.0)
    ends[1] = (ends[0] + 1 + ends[1] % 149) % 150

    def fit(ends, values, sizes, times=None):
        return fitted(Job(timed(ends, times, values, sizes), recipe, 0, threads=1))[0]

    original, later = fit(ends, values, sizes), np.arange(2000) >= 1700
    # The test period has other edges and times, and brings nodes with other columns.
    other = np.where(later, [ends[0], 150 + ends[1] % 50], ends)
    other[:, -20:] = ends[::-1, -20:]
    held_values = np.where(np.arange(2000) >= 1600, 1e4, values)
    times = np.arange(2000) * (1 + later)
    assert same_weights(
        original, fit(other, held_values, np.where(sizes < 150, sizes, -sizes), times)
    )
    assert not same_weights(original, fit(ends, values[::-1], sizes))


@pytest.mark.parametrize("make", [trees, dhgnn_recipe])
def test_held_out_values_reach_no_fit_of_a_random_split(make):
    ends, recipe = chance_ends(), make(link_protocol="random")
    graph = timed(ends)
    split = link_split(graph, 0, "random")
    held = ~EdgeSet(adjacency_from_edges(*split.train, NODES)).holds(ends)
    times, values = (np.where(held, -50, column.values) for column in graph.edge_table.columns)
    first, second = (
        fitted(Job(g, recipe, 0, threads=1))[0] for g in (graph, timed(ends, times, values))
    )
    assert split.protocol == "random" and same_weights(first, second)


@pytest.mark.parametrize("recipe", [trees(), dhgnn_recipe(epochs=25)], ids=["trees", "dhgnn"])
def test_only_a_future_that_follows_from_the_past_is_predicted(recipe):
    chance = run(Job(timed(chance_ends(3000)), recipe, 0, threads=1)).record
    assert chance.protocol == "time" and 44 < chance.test["auc"] < 56
    record = run(Job(timed(fashions()), recipe, 0, threads=1)).record
    assert record.test["auc"] > 80 and record.references["recent popularity"]["auc"] > 70


@pytest.mark.parametrize("recipe", [trees(), dhgnn_recipe()], ids=["trees", "dhgnn"])
def test_training_edges_of_one_time_are_hidden_at_random(recipe):
    graph = timed(chance_ends(3000), np.maximum(np.arange(3000), 2400))
    assert 44 < run(Job(graph, recipe, 0, threads=1)).record.test["auc"] < 56


def test_from_a_table_to_scores_after_a_new_import(dhgnn, tmp_path):
    def import_edges(more=""):
        rows = (f"n{a},n{b},{time}\n" for time, (a, b) in enumerate(fashions().T, 1_600_000_000))
        (tmp_path / "edges.csv").write_text("source,target,time\n" + "".join(rows) + more)
        dhgnn("import", "mine", "--edges", "edges.csv", "--force")

    def predicted(*flags):
        done = dhgnn("predict", "--dataset", "mine", "--out", "out.csv", *flags)
        with open("out.csv") as file:
            return list(csv.DictReader(file)), done.err

    import_edges()
    flags = ["--model=stack", "--set=epochs=10", "--set=rounds=30", "--set=link_edges=900"]
    done = dhgnn("train", "--dataset", "mine", "--task", "link", "--splits", 0, "--json", *flags)
    assert done.json["protocol"] == "time" and set(done.json["members"]) == {"trees", "dhgnn"}
    assert "linked before" in done.err
    import_edges("".join(f"n{n},fresh,{1_700_000_000 + n}\n" for n in range(40)))
    (tmp_path / "pairs.csv").write_text(
        "source,target\nn99,fresh\nn99,nobody\nn99,n151\nn0,fresh\n"
    )
    for model in ("stack", "trees"):
        rows, err = predicted("--pairs", "pairs.csv", "--model", model)
        assert [row["target"] for row in rows] == ["fresh", "nobody", "n151", "fresh"]
        assert [row["is_edge"] for row in rows] == ["false", "false", "false", "true"]
        assert rows[1]["score"] == "" and "1 of 4 pairs have no score" in err
        assert float(rows[0]["score"]) > float(rows[2]["score"])
    rows, _ = predicted("--top-k", 20, "--model", "trees")
    assert "fresh" in {row["target"] for row in rows if row["source"] == "n99"}
