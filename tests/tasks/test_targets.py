"""Numbers, several labels and rare classes: by hand, and from import to predictions."""

from dataclasses import replace

import numpy as np
import pytest
from small_graphs import graph_of
from user_tables import bring, company, predicted, train

from dhgnn_cli.tasks.labels import Classes, Number, SeveralLabels


def labelled(labels, kind, names=()):
    graph = graph_of([(0, 1)], [0] * len(labels))
    return replace(graph, labels=np.array(labels), label_kind=kind, class_names=names)


def test_a_numbers_scores_are_in_its_own_units():
    target = Number.fit(labelled([10.0, 30, np.nan], "number"))
    found = target.scores(np.array([[-1.0], [0], [2]]), np.array([10.0, 23, 36]), {}).scores
    assert found == pytest.approx(
        {"r2": 100 * (1 - 25 / 338), "mae": 7 / 3, "rmse": (25 / 3) ** 0.5}
    )


def test_only_a_heavy_tail_is_learnt_on_a_log_scale():
    random = np.random.default_rng(0)
    assert Number.fit(labelled(random.exponential(size=2000), "number")).metric == "r2"
    values = np.exp(2 * random.normal(size=2000)) * random.choice([-1, 0, 1], 2000)
    target = Number.fit(labelled(values, "number"))
    assert target.metric == "log_r2" and abs(target.encode(values)).max() < 4
    np.testing.assert_allclose(target.decode(target.encode(values)), values, 1e-4, 1e-6)
    assert target.decode(np.array([[50.0]])) == pytest.approx(values.max())


def test_several_labels_by_hand():
    truth = np.int8([[1, 0, 0], [1, 1, 0], [0, 1, 0]])
    target = SeveralLabels.fit(labelled(truth, "multi", tuple("abc")))
    outputs = np.float32([[2, 1, -3], [-1, -2, -3], [-0.5, 3, -3]])
    # Given: a and b; a, as the likeliest; b.
    expected = {"micro_f1": 75, "macro_f1": 75, "ap": 100 * (1 + 2 / 3) / 2}
    assert target.scores(outputs, truth, {"threshold": 0}).scores == pytest.approx(expected)
    best = target.calibrate(outputs, truth)
    assert target.scores(outputs, truth, best).scores["micro_f1"] == target.score(outputs, truth)
    assert target.score(outputs, truth) == pytest.approx(600 / 7)


def test_a_rare_class_is_predicted_although_never_the_likelier():
    truth = np.array([1] * 18 + [0] * 2)
    target = Classes.fit(replace(labelled(truth, "class", ("fraud", "fine")), metric="auc"))
    outputs = np.float32([[0, 3]] * 17 + [[0, 1]] * 3)
    found = target.scores(outputs, truth, target.calibrate(outputs, truth)).scores
    assert found == pytest.approx(
        {"accuracy": 95, "macro_f1": 50 * (4 / 5 + 34 / 35), "auc": 100 * 17.5 / 18, "ap": 200 / 3}
    )


def test_a_part_without_the_rare_class_has_no_auc(dhgnn):
    edges, nodes = company()
    part = np.array(["train", "val", "test"])[np.arange(150) // 50]
    rare = (np.arange(150) % 6 == 0) & (part != "val")
    bring(dhgnn, edges, nodes.assign(role=np.where(rare, "yes", "no"), part=part), "--split=part")
    done = train(dhgnn)
    assert "auc" not in done["val"] and done["test"]["auc"]["mean"] > 70
    assert done["missing"][0]["reason"] == "no node is of the class 'yes'"
    assert "damaged" not in dhgnn("report").err and set(predicted(dhgnn).prediction) <= {
        "yes",
        "no",
    }


@pytest.mark.parametrize("heavy", [False, True])
def test_a_number_from_import_to_intervals(dhgnn, heavy):
    edges, nodes = company(people=900)
    pay = nodes.years + np.random.default_rng(1).normal(size=900)
    pay = np.exp(pay) if heavy else 1000 * pay
    bring(dhgnn, edges, nodes.assign(role=pay.where(nodes.role.notna())))
    done = train(dhgnn, "--set=input_dropout=0", "--set=dropout=0", epochs=80)
    assert done["metric"] == ("log_r2" if heavy else "r2")
    assert done["test"][done["metric"]]["mean"] > 70
    blank = (found := predicted(dhgnn)).label.isna()
    assert list(found) == ["id", "prediction", "low", "high", "label"] and blank.sum() == 180
    assert 0.8 < pay[blank].between(found.low[blank], found.high[blank]).mean() < 0.97
    assert "needs classes" in dhgnn("train", "--dataset=staff", "--model=cpgnn", status=2).err


def test_several_labels_through_every_command(dhgnn):
    edges, nodes = company(people=300)
    tags = np.array(["desk;phone", "code", "code;desk"])[np.arange(300) % 3]
    bring(dhgnn, edges, nodes.assign(role=np.where(nodes.role.isna(), "", tags)))
    assert train(dhgnn, epochs=80)["test"]["micro_f1"]["mean"] > 90
    found = predicted(dhgnn, "--probabilities")[::5]
    assert np.mean(found.prediction == tags[::5]) > 0.85
    assert list(found)[-3:] == ["p_code", "p_desk", "p_phone"]
    brief = ["--dataset=staff", "--recipe=default", "--set=epochs=2", "--splits=0", "--json"]
    assert dhgnn("tune", *brief, "--trials=2").json["metric"] == "micro_f1"
    assert len(dhgnn("ablate", *brief).json["rows"]) == 5


def test_one_command_ranks_the_unlabelled_nodes_for_a_class(dhgnn):
    bring(dhgnn, *company())
    train(dhgnn, epochs=60)
    every, ranked = predicted(dhgnn, "--probabilities"), predicted(dhgnn, "--rank=manager")
    np.testing.assert_allclose(every.filter(like="p_").sum(axis=1), 1, atol=1e-5)
    assert set(ranked.id) == set(every.id[every.label.isna()])
    assert ranked.p_manager.is_monotonic_decreasing
    assert sum(int(node[1:]) % 3 == 2 for node in ranked.id[:10]) >= 9
