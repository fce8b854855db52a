"""The trees' outputs against LightGBM's own, to the last bit."""

import lightgbm
import numpy as np
import pytest

from dhgnn_cli.estimators.trees.forest import Forest

GOALS = {
    "number": {"objective": "l2", "num_leaves": 40},
    "classes": {"objective": "multiclass", "num_class": 3, "extra_trees": True},
    "no cut": {"objective": "l2", "min_data_in_leaf": 1000},
}


def trained(goal):
    random = np.random.default_rng(0)
    table = random.standard_normal((600, 6), np.float32)
    table[:, 2] = table[:, 2].round()
    wanted = np.digitize(table[:, :4].sum(axis=1), [-1, 1])
    # Gaps that tell of the label in two columns, in opposite ways, and none in the others.
    table[:200, 0][wanted[:200] == 0] = table[:200, 1][wanted[:200] == 2] = np.nan
    chosen = {"verbose": -1, "min_data_in_leaf": 3, "num_threads": 1} | goal
    return lightgbm.train(chosen, lightgbm.Dataset(table, wanted), 12), table


@pytest.mark.parametrize("goal", GOALS)
def test_outputs_are_lightgbms(goal):
    model, table = trained(GOALS[goal])
    forest, random = Forest.parse(model.model_to_string()), np.random.default_rng(1)
    near = [np.nextafter(forest.thresholds, np.float32(side)) for side in (-np.inf, np.inf)]
    values = np.concatenate([forest.thresholds, *near, np.repeat([np.nan, np.inf, -np.inf, 0], 99)])
    # LightGBM reads anything within 1e-35 of zero as zero.
    values = values[~((abs(values) < 2e-35) & (values != 0))]
    rows = np.vstack([table, random.choice(values, (3000, 6))], dtype=np.float32)
    wanted = model.predict(rows, raw_score=True).astype(np.float32).reshape(len(rows), -1)
    np.testing.assert_equal(forest.outputs(rows), wanted)
    assert forest.rounds == model.current_iteration()
    assert forest.outputs(rows[:0]).shape == (0, wanted.shape[1])


def test_a_table_of_another_width_is_refused():
    model, table = trained(GOALS["number"])
    with pytest.raises(ValueError, match="read 6 columns, not 5"):
        Forest.parse(model.model_to_string()).outputs(table[:, :5])
