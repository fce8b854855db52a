"""The tables and figures of a run's errors and of its explanation."""

from dataclasses import replace

import numpy as np
import pytest
from reporting.made_up import errors_of, explanation, record, shown, train

from dhgnn_cli.reporting.figures import errors, explain


def by_title(found):
    return {table.title.split(":")[0]: table for table in found}


def test_a_confusion_table_has_the_labels_down_its_side(store, tables):
    store.save_analysis(errors_of(train(store, [70], dataset="mine"), ["a", "b", "c"]))
    found = by_title(tables("errors"))
    assert shown(found["Confusion"]) == {
        ("a",): ["1", "1", "0"],
        ("b",): ["0", "2", "1"],
        ("c",): ["1", "0", "3"],
    }
    assert next(iter(shown(found["Errors by class"]).items())) == (("c",), ["75.0", "75.0", "4"])
    assert shown(found["Scores by number of neighbours"]) == {("4–15",): ["60.00", "5"]}


@pytest.mark.parametrize(("classes", "has_matrix"), [(58, True), (596, False)])
def test_many_classes_get_a_list_of_mistakes_and_a_scatter(store, tables, classes, has_matrix):
    analysis = errors_of(train(store, [70]), [f"class {n}" for n in range(classes)])
    store.save_analysis(analysis)
    found = by_title(tables("errors"))
    assert len(found["Errors by class"].rows) == classes and "Confusion" not in found
    assert shown(found["The commonest mistakes"]) == {("class 0", "class 1"): ["1"]}
    page = errors.figure(analysis.result)
    assert page.axes[0].lines[1].get_xydata()[-1].tolist() == [2, 50]
    assert ("Confusion" in [axes.get_title() for axes in page.axes]) == has_matrix


def test_a_rare_class_gets_its_thresholds_and_its_curve(store, tables):
    curve = {"recall": [5, 30, 60, 100], "precision": [100, 90, 80, 40], "class": "cat"}
    curve["threshold"] = [0.9, 0.7, 0.5, 0.1]
    analysis = errors_of(train(store, [70]), precision_recall=curve)
    store.save_analysis(analysis)
    rows = by_title(tables("errors"))["Ranking the nodes for 'cat'"].rows
    values = [[cell.value for cell in row] for row in rows]
    assert values == [[30, 90, 0.7], [60, 80, 0.5], [100, 40, 0.1]]
    drawn, chance = errors.panel(analysis.result["errors"], "precision_recall").axes[0].lines
    assert drawn.get_xydata()[2].tolist() == [30, 90] and chance.get_ydata()[0] == 100 * 2 / 5


def test_a_number_gets_its_residuals(store, tables):
    analysis = errors_of(train(store, [70]))
    bins = [{"prediction": p, "low": -p, "median": 1, "high": 2 * p, "count": 4} for p in (2, 5)]
    own = {"kind": "number", "predictions": 8, "residuals": bins, "coverage": 87.5}
    analysis.result["errors"] = own
    store.save_analysis(analysis)
    (table,) = tables("errors")
    assert [cell.value for cell in table.rows[1]] == [5, -5, 1, 10, 4] and "87.5%" in table.notes[1]
    (axes,) = errors.figure(analysis.result).axes
    np.testing.assert_equal(
        axes.collections[0].get_paths()[0].get_extents().extents, [2, -5, 5, 10]
    )


def test_the_errors_shown_are_of_the_best_by_validation_and_old_data_are_marked(store, tables):
    for model, test, val in (("gcn", 99, 50), ("mlp", 10, 60)):
        store.save_analysis(errors_of(train(store, [test], [val], dataset="mine", model=model)))
    assert {table.title.split(": ")[1] for table in tables("errors")} == {"MLP (tuned) on mine"}
    assert not any("earlier" in note for table in tables("errors") for note in table.notes)
    train(store, [70], dataset="mine", data_hash="bbbbbbbb")
    assert all("#aaaaaa" in t.title and "earlier version" in t.notes[-1] for t in tables("errors"))


def test_an_explanation_without_a_score_draws_the_loss(store, tables):
    (run,) = train(store, [70])
    store.save_analysis(scored := explanation(run, {"age": 12.5, "noise": -0.001}))
    assert shown(tables("explain")[0]) == {
        ("age", "column"): ["12.50", "0.250"],
        ("noise", "column"): ["0.00", "0.250"],
    }
    for analysis, width in ((scored, 12.5), (explanation(run, {"age": None}, score=None), 0.25)):
        assert explain.figure(analysis.result).axes[0].patches[0].get_width() == width


def test_figures_of_runs_are_drawn_anew_and_damage_is_skipped(dhgnn, store):
    (run,) = train(store, [70])
    store.save_analysis(analysis := explanation(run, {"age": 1}))
    store.save_analysis(errors_of([run], classes=[{}]))
    stem = store.figure_stem(analysis)
    stem.parent.mkdir()
    for suffix in (".png", ".pdf"):
        stem.with_suffix(suffix).write_text("stale")
    done = dhgnn("report", "--out", store.root, "--json")
    assert [path.split("/")[-1][:6] for path in done.json["skipped"]] == ["errors"]
    assert done.json["figures"] == [f"{store.root}/figures/{stem.name}.png"]
    assert stem.with_suffix(".png").read_bytes()[:4] == b"\x89PNG"


def test_trees_without_the_graph_are_not_said_to_use_labels(store, tables):
    alone = record(model="trees", recipe="own-columns", settings={"graph": False})
    store.save_record(alone)
    (table,) = tables("node")
    assert list(shown(table)) == [("Trees (without the graph)", "own-columns")]
    assert not any("neighbours' labels" in note for note in table.notes)
    store.save_record(replace(alone, id="other", recipe="default", settings={"graph": True}))
    assert ("Trees (uses neighbours' labels)", "default") in shown(tables("node")[0])
