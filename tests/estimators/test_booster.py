"""The wrapper around LightGBM."""

import numpy as np
import pytest

from dhgnn_cli.estimators.trees import booster
from dhgnn_cli.estimators.trees.booster import Booster, Boosting
from dhgnn_cli.models.estimator import Context


def noisy_rows(seed):
    random = np.random.default_rng(seed)
    table = random.standard_normal((300, 10), np.float32)
    return table, table[:, 0] + random.standard_normal(300)


def fitted(threads=1, **settings):
    chosen = Boosting(shrinkage=0.3, **settings)
    return Booster.fit(
        noisy_rows(0), noisy_rows(1), chosen, Context(threads=threads), objective="l2"
    )


@pytest.mark.parametrize("limit", [{"stop_after": 7}, {"rounds": 40, "stop_after": 100}])
def test_the_round_with_the_lowest_validation_loss_is_kept(limit):
    found, (table, wanted) = fitted(**limit), noisy_rows(1)
    assert found.rounds == limit.get("rounds", found.best_round + 7) > found.best_round
    kept = [fitted(rounds=n) for n in (found.best_round - 1, found.best_round)]
    earlier, best, own = (np.mean((b.outputs(table)[:, 0] - wanted) ** 2) for b in (*kept, found))
    assert earlier > best == own


def test_threads_change_nothing_even_beside_torchs(monkeypatch):
    import torch

    monkeypatch.setattr(booster, "CELLS_PER_THREAD", 1)
    before, table = torch.get_num_threads(), noisy_rows(2)[0]
    torch.ones(300, 300).matmul(torch.ones(300, 300))
    np.testing.assert_equal(*(fitted(threads, rounds=3).outputs(table) for threads in (1, 2)))
    assert torch.get_num_threads() == before
