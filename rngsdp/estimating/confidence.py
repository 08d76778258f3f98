"""What the estimators share: the standard's 99% confidence limit, and the solving of its equations."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Symbols = NDArray[np.uint8]

Z = 2.5758293035489008
"""The normal quantile at 0.995, which the standard prints as 2.576."""
HALVINGS = 48


def upper_limit(share: float, trials: int) -> float:
    return min(1.0, share + Z * math.sqrt(share * (1 - share) / (trials - 1)))


def bits_of(probability: float) -> float:
    """The min-entropy that goes with the probability of the likeliest outcome."""
    return abs(math.log2(probability))


def last_true(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a condition that holds for small numbers stops holding, from below. It is `low` if it never holds."""
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
