"""The stack as `train` runs it: its members, resuming, and what works after it."""

from pathlib import Path

import numpy as np
import pytest
from small_graphs import scores_of
from user_tables import bring, company, predicted

from dhgnn_cli.data.load import load_graph
from dhgnn_cli.data.splits import node_split
from dhgnn_cli.experiments import lab
from dhgnn_cli.store import Store

TRAIN = ["train", "--dataset=staff", "--json", "--splits=0"]
STACK = [*TRAIN, "--model=stack", "--set=epochs=10"]


@pytest.fixture(autouse=True)
def tables(dhgnn):
    bring(dhgnn, *(tables := company()))
    return tables


def test_it_is_the_default_on_an_imported_graph_alone(dhgnn):
    done = dhgnn(*TRAIN).json
    assert done["model"] == "stack" and list(done["members"]) == ["trees", "votes", "dhgnn"]
    assert sum(member["weight"] for member in done["members"].values()) == pytest.approx(
        1, abs=1e-3
    )
    assert done["test"]["accuracy"]["mean"] > 90
    assert dhgnn(*TRAIN, "--set=epochs=1").json["model"] == "dhgnn"
    dhgnn("generate", "made", "--nodes=60", "--degree=3", "--features=4")
    assert dhgnn("train", "--dataset=made", "--splits=0", "--json").json["model"] == "dhgnn"


def test_gates_and_embeddings_go_through_its_dhgnn(dhgnn):
    member = dhgnn(*STACK).json["runs"][0]["members"]["dhgnn"]["run"]
    gates = dhgnn("gates", "--dataset=staff", "--json")
    assert gates.json["run"] == member and "left]" not in gates.err
    assert predicted(dhgnn, "--embeddings").equals(
        predicted(dhgnn, "--embeddings", "--run", member)
    )


def test_members_and_their_settings_can_be_chosen(dhgnn):
    done = dhgnn(*STACK, "--set=members=trees,dir-gnn", "--set=trees.rounds=3").json
    records = {r.model: r for r in Store(Path("runs")).records() if r.recipe == "default"}
    assert list(done["members"]) == ["trees", "dir-gnn"]
    assert (records["trees"].epochs, records["dir-gnn"].epochs) == (3, 10)
    for mistake, cause in [
        ("gcn.lr=1", "not one of"),
        ("members=tres", "'trees'"),
        ("lrr=1", "'lr'"),
    ]:
        assert cause in dhgnn(*STACK, "--set", mistake, status=2).err


def test_a_member_that_does_not_suit_is_left_out_by_name(dhgnn, tables):
    edges, nodes = tables
    bring(dhgnn, edges, nodes.assign(role=nodes.years + 0.25))
    done = dhgnn(*STACK, "--set=members=cpgnn,trees").json
    assert list(done["members"]) == ["trees"] and "needs classes" in done["left_out"]["cpgnn"]
    assert np.corrcoef(predicted(dhgnn).prediction, nodes.years)[0, 1] > 0.9
    assert "needs classes" in dhgnn(*STACK, "--set=members=cpgnn", status=2).err


def test_it_resumes_after_the_members_that_had_finished(dhgnn, monkeypatch):
    whole, real = dhgnn(*STACK, "--runs-dir=whole").json, lab.run

    def killed(job, *rest):
        if job.recipe.model == "dhgnn":
            raise KeyboardInterrupt
        return real(job, *rest)

    with monkeypatch.context() as patched:
        patched.setattr(lab, "run", killed)
        dhgnn(*STACK, status=130)
    resumed = dhgnn(*STACK)
    assert "votes on staff: 1 of 1 runs were already stored" in resumed.err
    assert scores_of(resumed.json) == scores_of(whole)


def test_workers_give_the_same_stack(dhgnn):
    apart = dhgnn(*STACK, "--workers=2", "--threads=2", "--runs-dir=apart").json
    assert scores_of(apart) == scores_of(dhgnn(*STACK, "--threads=1").json)


def test_test_labels_change_no_prediction(dhgnn, tables):
    def answers():
        return Store(Path("runs")).answers(dhgnn(*STACK).json["runs"][0]["id"]).arrays["test"]

    before, (edges, nodes) = answers(), tables
    nodes.loc[node_split(load_graph("staff"), 0).test, "role"] = "agent"
    bring(dhgnn, edges, nodes)
    assert np.array_equal(answers(), before)


def test_new_nodes_are_predicted_after_a_new_import(dhgnn):
    dhgnn(*STACK)
    edges, nodes = company(people=180)
    old = company()
    nodes.loc[150:, "role"], nodes.iloc[:150] = None, old[1]
    edges = edges[edges.source >= "p150"].merge(old[0], how="outer")
    bring(dhgnn, edges, nodes)
    roles = np.array(["agent", "engineer", "manager"] * 10)
    assert np.mean(predicted(dhgnn).prediction[150:] == roles) > 0.85


def test_without_labels_to_vote_its_network_predicts_alone(dhgnn, tables):
    dhgnn(*STACK, "--set=epochs=40")
    tables[1].drop(columns="role").to_csv("nodes.csv", index=False)
    dhgnn("import", "staff", "--edges=edges.csv", "--nodes=nodes.csv", "--force")
    ask = ["predict", "--dataset=staff", "--out=out.csv", "--json"]
    assert dhgnn(*ask).json["model"] == "dhgnn"
    assert np.mean(predicted(dhgnn).prediction == tables[1].role) > 0.7
    assert "few of those are left" in dhgnn(*ask, "--model=votes", status=2).err
