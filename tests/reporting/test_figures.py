import numpy as np
import pytest
from reporting import made_up

from dhgnn_cli.reporting.figures import ablate, draw, gates, sweep, tune


def test_a_name_that_is_bad_mathtext_is_drawn_as_text(store):
    png, pdf = draw(store, made_up.gates({"forward": [None, 0.5]}, dataset=r"$\nonsense{$"))
    assert (png.read_bytes()[:4], pdf.read_bytes()[:4]) == (b"\x89PNG", b"%PDF")
    assert set(png.parent.iterdir()) == {png, pdf}


def test_gates_stand_at_their_own_layers():
    result = made_up.gates({"forward": [None, 0.4, 0.6], "backward": [None] * 3}).result
    means, boxes = gates.figure(result).axes
    np.testing.assert_equal(means.lines[0].get_xydata(), [[1, np.nan], [2, 0.4], [3, 0.6]])
    corners = [box.get_path().get_extents() for box in boxes.patches]
    assert [round(box.x1) for box in corners] == [2, 3]
    assert [(box.y0, box.y1) for box in corners][1] == pytest.approx((0.5, 0.7))


def test_a_sweep_sorts_numbers_and_leaves_a_gap_at_a_failure():
    cells = [("dhgnn", [16], 72), ("dhgnn", [2], 70), ("dhgnn", [4], None)]
    validation, test = sweep.figure(made_up.sweep(["layers"], cells).result).axes
    assert [label.get_text() for label in test.get_xticklabels()] == ["2", "4", "16"]
    np.testing.assert_equal(validation.lines[0].get_ydata(), [71, np.nan, 73])
    np.testing.assert_equal(test.lines[0].get_ydata(), [70, np.nan, 72])


def test_a_heat_map_runs_down_the_first_key():
    scores = {(1, "max"): 70, (1, None): 71, (2, "max"): 72, (2, None): None}
    cells = [("dhgnn", values, mean) for values, mean in scores.items()]
    test = sweep.figure(made_up.sweep(["layers", "readout"], cells).result).axes[1]
    assert test.images[0].get_array().tolist() == [[70, 71], [72, None]]
    assert test.get_xlabel() == "readout"


def test_the_best_so_far_counts_only_complete_trials():
    outcomes = [("complete", 60), ("pruned", 99), ("complete", 55), ("complete", 65)]
    result = made_up.search([*outcomes, ("failed", None)], {"lr": 0.7, "dropout": 0.3}).result
    history, importance = tune.figure(result).axes
    assert history.lines[1].get_xydata().tolist() == [[0, 60], [2, 60], [3, 65], [4, 65]]
    assert [bar.get_width() for bar in importance.patches] == [0.3, 0.7]


def test_an_ablation_shows_its_intervals():
    _, changes = ablate.figure(made_up.ablation().result).axes
    last_test_interval = changes.collections[-1].get_segments()[0]
    assert last_test_interval[:, 0].tolist() == [-1.5, 0.5]
