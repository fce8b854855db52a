"""The errors, the reference without the graph, and the final fit."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_graphs import graph_of
from user_tables import bring, company, predicted

from dhgnn_cli.experiments.assessment import graph_adds
from dhgnn_cli.runs.job import Job
from dhgnn_cli.tasks import errors
from dhgnn_cli.tasks.labels import Classes, Number

STACK = ["train", "--dataset=staff", "--model=stack", "--set=epochs=20", "--splits=0-1"]


def test_errors_by_hand():
    graph = graph_of([(0, 1), (0, 2), (0, 3), (4, 0)], [0, 0, 0, 0, 1, 1])
    chances = np.array([0.1, 0.2, 0.3, 0.8, 0.9, 0.4])
    outputs = np.log(np.stack([1 - chances, chances], 1))
    found = errors.describe_errors(
        graph, [errors.Tested(np.arange(6), outputs, {}, Classes.fit(graph))]
    )
    assert found["confusion"] == [[3, 1], [1, 1]]
    assert found["classes"][1] == {"name": "1", "precision": 50, "recall": 50, "support": 2}
    assert found["precision_recall"]["recall"] == [50, 100]
    assert found["precision_recall"]["precision"] == pytest.approx([100, 200 / 3])
    assert found["calibration"]["error"] == pytest.approx((10 + 20 + 30 + 80 + 10 + 60) / 6)
    bands = [(own["low"], own["count"], own["score"]) for own in found["by_degree"]["bands"]]
    assert bands == [(0, 1, 0), (1, 4, 75), (4, 1, 100)]


def test_residuals_and_coverage_by_hand():
    graph = replace(
        graph_of([(0, 1)], [0] * 4), labels=np.array([-1.0, -1, 1, 1]), label_kind="number"
    )
    outputs, interval = np.array([[-1.5], [-1], [0], [1.25]]), {"low": -0.3, "high": 0.6}
    tested = errors.Tested(np.arange(4), outputs, interval, Number.fit(graph))
    found = errors.describe_errors(graph, [tested])
    assert [own["median"] for own in found["residuals"]] == [0.5, 0, 1, -0.25]
    assert found["coverage"] == 75


def test_the_interval_of_what_the_graph_adds_holds_the_truth():
    random, graph = np.random.default_rng(0), graph_of([(0, 1)], [0] * 399 + [1])
    job, target = Job(graph, None, 0), Classes.fit(graph)

    def right_with(chance):
        outputs = np.eye(2)[graph.labels ^ (random.random(400) > chance)]
        return [errors.Tested(np.arange(400), outputs, {}, target)]

    gains = [graph_adds(job, right_with(0.8), right_with(0.7)) for _ in range(200)]
    assert 0.9 < np.mean([gain["low"] < 10 < gain["high"] for gain in gains]) < 0.99


def striped():
    """The class alternates with each year, and the edges are noise."""
    (edges, nodes), random = company(people=600), np.random.default_rng(0)
    years = random.uniform(0, 12, 600).round(2)
    roles = np.where(nodes.role.isna(), "", np.where(years // 1 % 2, "odd", "even"))
    return edges.assign(target=random.permutation(edges.target)), nodes.assign(
        years=years, role=roles
    )


def test_a_graph_that_adds_nothing_is_not_credited_with_what_trees_find(dhgnn):
    bring(dhgnn, *striped())
    done = dhgnn(*STACK, "--json").json
    assert done["references"]["features only"]["accuracy"]["mean"] > 85
    assert done["graph_adds"]["model"] == "trees" and done["graph_adds"]["low"] < 0
    assert "may add nothing" in dhgnn(*STACK).out


def test_what_the_graph_adds_and_the_errors_follow_train(dhgnn):
    bring(dhgnn, *company(people=300))
    done = dhgnn(*STACK, "--json").json
    assert done["graph_adds"]["low"] > 10 and done["errors"]["predictions"] == 120
    right = np.trace(done["errors"]["confusion"]) / 1.2
    assert right == pytest.approx(done["test"]["accuracy"]["mean"], abs=1e-3)


def test_a_final_fit_predicts_and_no_score_comes_from_it(dhgnn):
    bring(dhgnn, *striped())
    dhgnn("train", "--dataset=staff", "--model=trees", "--splits=0")
    report, final = dhgnn("report").out, predicted(dhgnn)
    (path,) = Path("runs/records").glob("*final.json")
    path.unlink()
    assert dhgnn("report").out == report and not predicted(dhgnn).equals(final)


def test_predict_reads_every_known_label_but_never_a_nodes_own(dhgnn):
    edges, nodes = company(people=300)
    bring(dhgnn, edges, nodes)
    dhgnn("train", "--dataset=staff", "--model=votes", "--splits=0")
    before = predicted(dhgnn, "--probabilities").filter(like="p_")
    for node in (1, 2, 3, 4):
        changed = nodes.copy()
        changed.loc[node, "role"] = nodes.role[node + 1] if node < 4 else nodes.role[2]
        bring(dhgnn, edges, changed)
        moved = (predicted(dhgnn, "--probabilities").filter(like="p_") - before).abs().max(axis=1)
        assert moved[node] < 1e-5 < moved.max()
