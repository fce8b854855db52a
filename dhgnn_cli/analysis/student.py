"""Student's t. Standard library only, so that `report` starts at once."""

import math
from functools import cache

# The series has freedom / 2 terms, and beyond this the answer falls by only 0.1% more.
MOST_FREEDOM = 1000


@cache
def critical_t(freedom: int) -> float:
    """The t with P(|T| < t) = 0.95, by bisection on the angle atan(t / √freedom)."""
    if freedom > MOST_FREEDOM:
        return critical_t(MOST_FREEDOM)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, freedom) < 0.95 else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _central_mass(angle: float, freedom: int) -> float:
    """P(|T| < √freedom · tan(angle)), which is a finite series for a whole `freedom`."""
    odd, cosine = freedom % 2, math.cos(angle)
    term, series = math.sin(angle) * cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + series) * 2 / math.pi if odd else series
