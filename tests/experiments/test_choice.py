"""Which run `predict` takes, and which it refuses."""

import numpy as np
import pytest
from user_tables import ROLES, bring, company, run_ids, train

ASK = ["predict", "--dataset", "staff", "--out", "out.csv", "--json"]


@pytest.fixture
def tables(dhgnn):
    bring(dhgnn, *(tables := company()))
    return tables


def test_the_best_recipe_on_validation_predicts_from_its_lowest_split(dhgnn, tables):
    good = run_ids(train(dhgnn, splits="1-2"))
    poor = run_ids(train(dhgnn, "--set=lr=1e-6", epochs=1, splits="0-3"))
    other = run_ids(train(dhgnn, "--model=mlp", epochs=1, splits=4))
    done = dhgnn(*ASK)
    assert (done.json["runs"], done.json["split"]) == (good[:1], 1) and "3 recipes" in done.err
    assert dhgnn(*ASK, "--average").json["runs"] == good
    assert dhgnn(*ASK, "--model=mlp").json["runs"] == other
    assert dhgnn(*ASK, "--run", poor[2]).json["runs"] == poor[2:3]
    assert dhgnn(*ASK, "--run", poor[2], "--average").json["runs"] == poor


def test_a_run_on_exactly_this_data_comes_first(dhgnn, tables):
    edges, nodes = tables
    old = run_ids(train(dhgnn))
    bring(dhgnn, edges[1:], nodes)
    assert dhgnn(*ASK).json["runs"] == old
    new = run_ids(train(dhgnn, "--set=lr=1e-6", epochs=1))
    assert dhgnn(*ASK).json["runs"] == new


def test_a_recipe_that_does_not_fit_gives_way_to_one_that_does(dhgnn, tables):
    edges, nodes = tables
    fitting = run_ids(train(dhgnn, "--set=lr=1e-6", epochs=1))
    train(dhgnn, "--set=adj_coef=0.5")
    bring(dhgnn, edges[1:], nodes)
    done = dhgnn(*ASK)
    assert done.json["runs"] == fitting and "particular nodes" in done.err


def test_link_protocols_are_not_ranked_against_each_other(dhgnn, tables):
    usual = run_ids(train(dhgnn, "--task=link", "--set=lr=1e-6", epochs=1))
    train(dhgnn, "--task=link", "--set=link_protocol=dirlinkbench")
    assert dhgnn(*ASK, "--task=link").json["runs"] == usual


def test_another_label_column_with_the_same_classes_is_refused(dhgnn, tables):
    edges, nodes = tables
    train(dhgnn, epochs=1)
    nodes = nodes.assign(wish=np.roll(nodes.role, 1)).drop(columns="role")
    bring(dhgnn, edges, nodes, label="wish")
    assert "the column 'role', and the label is now 'wish'" in dhgnn(*ASK, status=2).err


def test_another_data_folder_must_hold_the_same_graph(dhgnn, tables):
    edges, nodes = tables
    train(dhgnn, epochs=1)
    bring(dhgnn, *company(seed=1), "--data-dir=other")
    assert "another dataset of this name" in dhgnn(*ASK, "--data-dir=other", status=2).err
    bring(dhgnn, edges[20:], nodes, "--data-dir=other")
    assert dhgnn(*ASK, "--data-dir=other").json["rows"] == 150


@pytest.mark.parametrize("factor", [100, 12, 0.01])
def test_a_column_in_another_unit_is_refused(dhgnn, tables, factor):
    edges, nodes = tables
    train(dhgnn, epochs=1)
    bring(dhgnn, edges, nodes.assign(years=nodes.years * factor))
    assert "the scale of the column 'years' has changed" in dhgnn(*ASK, status=2).err


def test_drift_an_outlier_and_a_graph_without_labels_are_no_reason_to_refuse(dhgnn, tables):
    train(dhgnn)
    nodes = tables[1].assign(years=tables[1].years * 1.05)
    nodes.loc[0, "years"] = 1e6
    nodes.drop(columns="role").to_csv("nodes.csv", index=False)
    dhgnn("import", "staff", "--edges=edges.csv", "--nodes=nodes.csv", "--force")
    dhgnn(*ASK)
    with open("out.csv") as file:
        found = [line.split(",")[1] for line in file][1:]
    assert np.mean(found == ROLES[np.arange(150) % 3]) > 0.8
