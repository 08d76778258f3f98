"""Bets on events that should almost never happen."""

import math

import numpy as np

SHARES = 2.0 ** -np.arange(1, 26, 3)
"""The fractions of its wealth that a bettor puts on each event."""


def log_rare_bet(trials: int, hits: int, chance: float) -> float:
    """The mean wealth of those bettors, when each trial hits with probability `chance` given the past."""
    logs = hits * np.log(1 - SHARES + SHARES / chance) + (trials - hits) * np.log1p(-SHARES)
    return float(np.logaddexp.reduce(logs)) - math.log(len(SHARES))
