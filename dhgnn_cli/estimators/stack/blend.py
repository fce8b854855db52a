"""The temperatures and non-negative weights that give the lowest validation loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from dhgnn_cli.tasks.target import Target

# The pull of the weights towards their first guess, in validation rows' worth of loss. It decides
# only where validation is too small, or too easy, to tell the members apart.
PULL = 30.0
# In that guess, a member whose own loss is this share above the lowest gets 1/e of the weight.
TOLERANCE = 0.2
# Past this many outputs, an even sample of the rows fits a handful of weights as well.
MOST_OUTPUTS = 2_000_000


@dataclass(frozen=True)
class Blend:
    factors: dict[str, float]
    """Each member's weight over its temperature. A member of weight 0 is not listed."""
    offset: float

    def of(self, outputs: Callable[[str], np.ndarray]) -> np.ndarray:
        terms = (np.float32(factor) * outputs(name) for name, factor in self.factors.items())
        return np.asarray(sum(terms) + np.float32(self.offset))

    @classmethod
    def fit(
        cls, target: Target, outputs: dict[str, np.ndarray], truth: np.ndarray
    ) -> tuple[Self, dict[str, float]]:
        """The blend, and each member's share of the weight."""
        step = -(-len(truth) * target.width // MOST_OUTPUTS)
        members, truth = np.stack([own[::step] for own in outputs.values()]), truth[::step]
        # Alone, a member's best weight is the inverse of its temperature.
        alone = np.array([_weights(target, own[None], truth, np.ones(1), 1) for own in members])
        sharpness = alone[:, 0]
        members = members * sharpness[:, None, None]
        losses = np.array([target.loss(own, truth) for own in members + alone[:, 1, None, None]])
        guess = softmax(-losses / (TOLERANCE * losses.min() + 1e-12))
        *weights, offset = _weights(target, members, truth, guess, PULL)
        factors = np.array(weights) * sharpness
        if not factors.any():
            # No member beats a constant. Their mean still ranks, where a constant would not.
            weights, factors = [1.0] * len(members), np.full(len(members), 0.01 / len(members))
        used = {name: float(f) for name, f in zip(outputs, factors, strict=True) if f > 0}
        shares = np.where(factors > 0, weights, 0)
        return cls(used, float(offset)), dict(zip(outputs, shares / shares.sum(), strict=True))


def _weights(
    target: Target, members: np.ndarray, truth: np.ndarray, guess: np.ndarray, pull: float
) -> np.ndarray:
    """A weight per member, and then an offset. The problem is convex."""
    from scipy.optimize import minimize

    members, wanted, rows = members.astype(float), target.encode(truth), len(truth)
    start = np.append(guess, 0)

    def loss_and_slope(point: np.ndarray) -> tuple[float, np.ndarray]:
        blended, away = np.tensordot(point[:-1], members, 1) + point[-1], point - start
        errors = target.expected(blended) - wanted
        slope = np.append(np.tensordot(members, errors, 2), errors.sum()) + pull * away
        return target.loss(blended, truth) + pull * (away @ away) / 2 / rows, slope / rows

    bounds = [*[(0, None)] * len(members), (None, None)]
    return np.asarray(minimize(loss_and_slope, start, jac=True, bounds=bounds).x)
