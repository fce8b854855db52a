"""LightGBM as the project uses it: stopped on validation, repeatable, and stored as text."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from dhgnn_cli.errors import UserError
from dhgnn_cli.estimators.trees.forest import Forest
from dhgnn_cli.models.estimator import Context
from dhgnn_cli.process import available_cores
from dhgnn_cli.settings import Count, NonNegative, Positive, Schema, Space

Fraction = Annotated[float, Field(gt=0, le=1)]
Rows = tuple[np.ndarray, np.ndarray]
"""A float32 table, with NaN for a gap, and what is wanted of each of its rows."""

# On a smaller table, threads spend longer waiting for each other than they save.
CELLS_PER_THREAD = 1_000_000

BOOSTING_SPACE: Space = {
    "shrinkage": {"low": 0.02, "high": 0.2, "log": True},
    "leaves": [4, 8, 16, 32, 64],
    "leaf_size": [3, 5, 10, 20, 50],
    "column_share": [0.1, 0.25, 0.5, 1.0],
    "leaf_penalty": {"low": 0.1, "high": 30, "log": True},
    "random_cuts": [True, False],
}


class Boosting(Schema):
    rounds: Count = 1000
    stop_after: Count = 30
    """Rounds without a lower validation loss."""
    shrinkage: Positive = 0.08
    leaves: Annotated[int, Field(ge=2, le=4096)] = 16
    leaf_size: Count = 10
    column_share: Fraction = 0.25
    """Of the columns, for each tree."""
    row_share: Fraction = 0.8
    leaf_penalty: NonNegative = 3.0
    random_cuts: bool = True
    """Try one random threshold per column, which smooths the trees' sum."""


@dataclass(frozen=True)
class Booster:
    text: str
    """In LightGBM's format."""
    rounds: int = 0
    """Those tried in fitting, of which `best_round` are kept."""
    gains: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Per column, how much its cuts lowered the loss in fitting."""

    @classmethod
    def fit(
        cls,
        train: Rows,
        val: Rows,
        settings: Boosting,
        context: Context,
        starts: Sequence[np.ndarray | None] = (None, None),
        **parameters: Any,
    ) -> Self:
        """`parameters` are LightGBM's own, such as `objective`, and override the settings.

        With `starts`, the trees correct these outputs of the training and the validation rows.
        """
        lightgbm, (rows, columns) = _lightgbm(), train[0].shape
        chosen = {
            "learning_rate": settings.shrinkage,
            "num_leaves": settings.leaves,
            # A handful of rows must still be able to part.
            "min_data_in_leaf": max(1, min(settings.leaf_size, rows // 8)),
            "min_data_in_bin": 3 if rows > 100 else 1,
            # A tree needs a few columns to combine.
            "feature_fraction": min(1.0, max(settings.column_share, 8 / columns)),
            "bagging_fraction": settings.row_share if rows > 20 else 1.0,
            "bagging_freq": 1,
            "lambda_l2": settings.leaf_penalty,
            "extra_trees": settings.random_cuts,
            "max_bin": 63,
            "bin_construct_sample_cnt": 20_000,
            "seed": int(np.random.SeedSequence(context.seeds).generate_state(1)[0] >> 1),
            "feature_pre_filter": False,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": _threads(context.threads, rows * columns),
            "verbose": -1,
        } | parameters
        losses: list[float] = []

        # LightGBM's own early stopping would import it a second time, in full: see `_lightgbm`.
        def after_round(state: Any) -> None:
            found = state.evaluation_result_list
            losses.append(-found[0][2] if found[0][3] else found[0][2])
            if context.on_epoch:
                context.on_epoch(len(losses), None)
            best = int(np.argmin(losses))
            if state.iteration - best >= settings.stop_after or len(losses) == settings.rounds:
                raise lightgbm.EarlyStopException(best, found)

        bins = lightgbm.Dataset(_bin_sample(train[0], chosen), params=chosen)
        model = lightgbm.train(
            chosen,
            lightgbm.Dataset(*train, init_score=starts[0], reference=bins),
            settings.rounds,
            valid_sets=[lightgbm.Dataset(*val, init_score=starts[1])],
            callbacks=[after_round],
        )
        return cls(model.model_to_string(), len(losses), model.feature_importance("gain"))

    @cached_property
    def _forest(self) -> Forest:
        return Forest.parse(self.text)

    @property
    def best_round(self) -> int:
        return self._forest.rounds

    def outputs(self, table: np.ndarray) -> np.ndarray:
        """float32 (rows, trees per round): logits, or the number."""
        return self._forest.outputs(table)

    def array(self) -> np.ndarray:
        return np.frombuffer(self.text.encode(), np.uint8)

    @classmethod
    def load(cls, array: np.ndarray) -> Self:
        return cls(array.tobytes().decode())


def environment() -> dict[str, str]:
    return {"lightgbm": _lightgbm().__version__}


def _bin_sample(table: np.ndarray, chosen: dict[str, Any]) -> np.ndarray:
    """Rows to find the bins from, with a few above all others.

    A random cut is never drawn just below a column's top bin. Without an empty bin on top, the
    greatest of a few values could not be told from the next.
    """
    count = chosen["min_data_in_bin"]
    size = min(len(table), chosen["bin_construct_sample_cnt"] - count)
    sample = table[np.random.default_rng(0).choice(len(table), size, replace=False)]
    least, most = np.fmin.reduce(sample), np.fmax.reduce(sample)
    return np.vstack([sample, np.tile(most + (most - least), (count, 1))])


def _threads(allowed: int | None, cells: int) -> int:
    return max(1, min(allowed or available_cores(), cells // CELLS_PER_THREAD))


@cache
def _lightgbm() -> Any:
    # LightGBM imports these if it can, for wrappers that we do not use. That takes longer than
    # fitting a small graph, so we take a copy without them and leave no trace of it for others.
    hidden = [name for name in ("sklearn", "pandas") if name not in sys.modules]
    if "lightgbm" in sys.modules or threading.current_thread() is not threading.main_thread():
        hidden = []
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import lightgbm
    except OSError as error:
        raise UserError(
            f"LightGBM cannot be loaded: {error}.",
            "It needs OpenMP: `brew install libomp` on macOS, or the package libgomp1 on Linux.",
        ) from None
    finally:
        if hidden:
            for name in [*hidden, *(n for n in sys.modules if n.split(".")[0] == "lightgbm")]:
                del sys.modules[name]
    return lightgbm
