"""Reports beyond the paper: other targets, protocols and models, and scores that are not there."""

import numpy as np
import pytest
from reporting.made_up import ablation, scored, shown, sweep, train

from dhgnn_cli.reporting.figures import ablate
from dhgnn_cli.reporting.selection import best_by_validation

NO_FRAUD = {"auc": "no node is of the class 'fraud'"}
LABELLED = "{} (uses neighbours' labels)".format


def styles(table, column):
    return [row[table.header.index(column)].style for row in table.rows]


def test_only_the_catalogues_graphs_get_the_papers_numbers(dhgnn, store):
    for task in ("node", "link"):
        train(store, [70], dataset="mine", task=task)
    train(store, [70], dataset="mine", model="nddgnn")
    store.save_analysis(ablation("mine"))
    own = dhgnn("report").out
    assert "Table" not in own and "ResG" not in own and own.count("## ") == 8
    assert dhgnn("report", "--table", "node").out == dhgnn("report", "--table", 2).out
    train(store, [70])
    assert dhgnn("report", "--table", 2).out.startswith("## Table 2: Node classification accuracy")
    assert dhgnn("report", "--dataset", "mine").out == own


def test_errors_are_in_the_labels_units_and_the_least_wins(store, tables):
    for model, r2, mae in (("dhgnn", 80, 0.0031), ("gcn", 70, 0.0012), ("mlp", 60, 0.0020)):
        each = [{"log_r2": r2 + n, "r2": -5, "mae": mae + n / 10_000} for n in (0, 2)]
        scored(store, "log_r2", each, model=model, protocol="grouped")
    headline, every = tables("node")
    assert headline.title == "Node prediction (%)"
    assert headline.header[2:] == ["mine, grouped (R² of the log)"]
    assert "The grouped protocol keeps the nodes of a group" in headline.notes[1]
    assert "%" not in every.title
    assert every.header[2:] == ["R² of the log (%)", "R² (%)", "MAE, lower is better"]
    assert shown(every)["GCN", "tuned"][::2] == ["71.00 ± 1.00 (2)", "0.0013 ± 0.0001 (2)"]
    assert styles(every, "MAE, lower is better") == ["second", "best", None]
    assert styles(every, "R² of the log (%)") == [None, "second", "best"]


def test_validation_picks_the_lesser_error(store):
    worse, better = (scored(store, "mae", [{"mae": error}]) for error in (2.0, 1.0))
    assert best_by_validation([better, worse]) is best_by_validation([worse, better]) is better


def test_splits_that_differ_in_their_tails_are_averaged_by_one_metric(store, tables):
    scored(store, "r2", [{"r2": 20}])
    scored(store, "log_r2", [{"log_r2": 90, "r2": 30}], first=1)
    table = tables("node")[0]
    assert (table.header[2], table.rows[0][2].shown) == ("mine (R²)", "25.00 ± 5.00 (2)")


def test_several_labels_and_time(store, tables):
    scored(store, "micro_f1", [{"ap": 3, "macro_f1": 2, "micro_f1": 1}], protocol="time")
    train(store, [70], dataset="mine", task="link", protocol="random")
    headline, every = tables("node")
    assert headline.header[2] == "mine, time (Micro F1)"
    assert every.header[2:] == ["Micro F1", "Macro F1", "AP"]
    assert [cell.value for cell in every.rows[0][2:]] == [1, 2, 3]
    links = tables("link")[0]
    assert links.header[2] == "mine, random" and "from the future" in links.notes[1]


def test_an_undefined_score_is_sound_named_and_never_averaged(store, tables):
    scored(store, "auc", [{"auc": 80}, {"auc": 90}])
    gaps = {"missing": {"val": NO_FRAUD, "test": NO_FRAUD}, "first": 2}
    for model in ("dhgnn", "gcn"):
        scored(store, "auc", [{"accuracy": 99}], model=model, **gaps)
    table = tables("node")[0]
    assert shown(table) == {
        ("GCN", "tuned"): ["undefined"],
        ("DHGNN", "tuned"): ["85.00 ± 5.00 (2)"],
    }
    assert "test AUC is undefined on split 2 (no node is of the class 'fraud')" in table.notes[1]
    assert not store.damaged
    scored(store, "auc", [{"accuracy": 99}], first=3)
    tables("node")
    assert "no reason" in str(store.damaged)


@pytest.mark.parametrize(
    ("later", "cell"),
    [
        ({"tests": [{"auc": 70}], "split_hash": "stratified"}, "80.00 ± 10.00 (2)"),
        ({"tests": [{}], "vals": [{"auc": 70}], "missing": {"test": NO_FRAUD}}, "90.00 (1)"),
    ],
)
def test_an_old_auc_of_fifty_gives_way_to_a_later_run_of_its_split(store, tables, later, cell):
    for model in ("dhgnn", "gcn"):
        scored(store, "auc", [{"auc": 50}, {"auc": 90}], model=model, format=1)
    assert "AUC of exactly 50 on split 0" in tables("node")[0].notes[-1]
    scored(store, "auc", seed=1, **later)
    (table,) = tables("node")
    assert [row[2].shown.replace("†", "") for row in table.rows] == ["90.00 (1)", cell]
    assert "runs of dhgnn, gcn from an earlier release are left out" in table.notes[-1]


def test_a_higher_task_revision_supersedes_every_model_and_study(dhgnn, store, tables):
    link = {"task": "link", "dataset": "mine"}
    wrong = train(store, [93, 93], **link) + train(store, [92], model="gcn", **link)
    store.save_analysis(sweep(["layers"], [("dhgnn", [2], 93)], [run.id for run in wrong]))
    train(store, [70], dataset="mine")
    train(store, [88], task="link", data_hash="other")
    assert tables("sweeps")
    train(store, [51], [50], task_revision=2, **link)
    assert shown(tables("link")[0]) == {("DHGNN", "tuned"): ["88.00 (1)", "51.00 (1)"]}
    finished = dhgnn("report")
    assert "93.00" not in finished.out and "70.00" in finished.out
    assert "runs of dhgnn, gcn from an earlier release" in finished.out
    assert "Left out sweep-" in finished.err


def test_of_several_edits_of_a_users_model_validation_takes_one(dhgnn, store, tables):
    own = {"model": "_my|net_.py:Net", "recipe": "default"}
    for source, test, val in (("aaaaaaaa", 99, 60), ("bbbbbbbb", 71, 62), ("cccccccc", 98, 61)):
        train(store, [test], [val], source=source, **own)
    train(store, [70])
    (table,) = tables("node")
    assert shown(table) == {
        ("_my|net_.py:Net", "default"): ["71.00† (1)"],
        ("DHGNN", "tuned"): ["70.00 (1)"],
    }
    assert "from edit bbbbbb of its 3 stored edits (best of 3 by validation)" in table.notes[1]
    assert r"| \_my\|net\_.py:Net |" in dhgnn("report").out


def stack(store, weights, test=75, val=60, **changes):
    members = {name: {"run": f"of-{name}", "weight": weight} for name, weight in weights.items()}
    fields = {"model": "stack", "recipe": "default", "members": members, "epoch_ms": 0}
    settings = {"members": "trees,votes,dhgnn", "dhgnn.layers": 4, "trees.leaves": 16}
    return train(store, [test], [val], **fields | {"settings": settings} | changes)


def test_models_that_read_labels_are_rows_of_their_own_and_marked(store, tables):
    stack(store, {"trees": 0.2, "dhgnn": 0.8}, left_out={"votes": "Out of memory."})
    stack(store, {"dhgnn": 1}, first=1, left_out={"votes": "Out of memory.", "trees": "Same."})
    stack(store, {"dhgnn": 1}, task="link")
    for model in ("votes", "trees", "dhgnn", "nddgnn"):
        train(store, [70], model=model)
    (table,) = tables("node")
    names = ["NDDGNN", "DHGNN", *map(LABELLED, ("Trees", "Votes", "Stack"))]
    assert [row[0].text for row in table.rows] == names
    assert "on Chameleon, trees 0.10, dhgnn 0.90 (votes left out)." in table.notes[2]
    links = tables("link")[0]
    assert links.rows[0][0].text == "Stack" and "labels" not in " ".join(links.notes)
    assert [row[0].text for row in tables("timing")[0].rows] == names[:2]
    of_stack = tables("settings")[3]
    assert of_stack.title == "Table A1: Settings of Stack (default), node task"
    assert shown(of_stack)["trees.leaves",] == ["16"]


def test_stacks_of_other_members_compete_whatever_their_revisions(store, tables):
    for members, revision, test, val in (("trees,gcn", 5, 80, 60), ("gcn", 2, 70, 61)):
        changes = {"overrides": {"members": members}, "settings": {"members": members}}
        stack(store, {"gcn": 1}, test, val, revision=revision, **changes)
    assert shown(tables("node")[0]) == {(LABELLED("Stack"), "custom"): ["70.00 (1)"]}


def test_the_members_of_a_swept_stack_stay_out_with_it(store, tables):
    train(store, [70], model="gcn", id="of-gcn", overrides={"hidden": 8})
    (run,) = stack(store, {"gcn": 1}, overrides={"gcn.hidden": 8})
    store.save_analysis(sweep(["hidden"], [("stack", [8], 75)], [run.id]))
    assert tables("node") == []
    assert tables("sweeps")[0].rows[0][0].text == LABELLED("Stack")


def test_a_study_counts_only_the_splits_that_have_a_score(store, tables):
    study = ablation("mine", runs=["run"])
    gap = {"metric": "auc", "reason": "no fraud"}
    gaps = [gap | {"part": "val", "split": split} for split in range(3)]
    study.result.update(metric="auc", missing=[*gaps, gap | {"part": "test", "split": 1}])
    for row in study.result["rows"]:
        row.update(val=None, val_difference=None)
    store.save_analysis(study)
    (table,) = tables("ablations")
    assert shown(table)["plain",] == ["70.00 ± 1.50 (2)", "–"]
    assert "the test AUC is undefined on split 1 (no fraud)" in table.notes[-1]
    validation, test = ablate.figure(study.result).axes[0].containers
    assert np.isnan(validation.lines[0].get_xdata().astype(float)).all()
    assert test.lines[0].get_xdata().tolist() == [70, 72, 75, 74.5, 74]
