"""Applying fitted trees: our kernel beside LightGBM's own `predict`, on one thread.

python benchmarks/forest.py
"""

import timeit
from functools import partial

import lightgbm
import numpy as np
from measure import print_header, print_row

from dhgnn_cli.estimators.trees.forest import Forest

ROWS, COLUMNS, ROUNDS = 20_000, 60, 200

if __name__ == "__main__":
    random = np.random.default_rng(0)
    table = random.standard_normal((ROWS, COLUMNS), np.float32)
    wanted = table[:, 0] + table[:, 1] * table[:, 2] + random.standard_normal(ROWS)
    print_header("Leaves", "LightGBM, ms", "dhgnn, ms")
    for leaves in (16, 64, 1024):
        chosen = {"num_leaves": leaves, "min_data_in_leaf": 5, "verbose": -1}
        model = lightgbm.train(chosen, lightgbm.Dataset(table, wanted), ROUNDS)
        theirs = partial(model.predict, table, raw_score=True, num_threads=1)
        ours = partial(Forest.parse(model.model_to_string()).outputs, table)
        times = (min(timeit.repeat(side, number=1, repeat=3)) for side in (theirs, ours))
        print_row(leaves, *(f"{1e3 * seconds:.0f}" for seconds in times))
