"""A count of events against the probability that was promised for them."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.stats import binom

RISK = 0.001
"""That any check of a table falls outside its band by chance."""
HEADER = ("what", "nominal", "trials", "events", "rate", "99.9% band", "holds")


class Check(NamedTuple):
    name: str
    nominal: float
    trials: int
    events: int
    exact: bool = False
    """The probability should equal the nominal one, and not merely stay under it."""

    def band(self, among: int) -> tuple[int, int]:
        tail = RISK / among / (2 if self.exact else 1)
        low = binom.ppf(tail, self.trials, self.nominal) if self.exact else 0
        return int(low), int(binom.isf(tail, self.trials, self.nominal))

    def holds(self, among: int) -> bool:
        low, high = self.band(among)
        return low <= self.events <= high


def broken(checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if not check.holds(len(checks))]


def table(checks: Sequence[Check]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for check in checks:
        low, high, rate = (f"{count / max(check.trials, 1):.5f}" for count in (*check.band(len(checks)), check.events))
        band = f"{low} to {high}" if check.exact else f"up to {high}"
        verdict = "yes" if check.holds(len(checks)) else "NO"
        rows.append((check.name, f"{check.nominal:g}", f"{check.trials:,}", f"{check.events:,}", rate, band, verdict))
    return rows
