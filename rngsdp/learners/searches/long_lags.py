"""Linear recurrences with a few taps far apart, beyond the reach of a lattice on neighbouring words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel
from rngsdp.learners.base import PROMISING
from rngsdp.learners.leads import Lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.lattices import MOST_PRECISION, short_vectors
from rngsdp.learners.searches.reduction import fractions, real_bits, relate, relation_lead
from rngsdp.learners.views import views_with_odds
from rngsdp.proof.block import Block, Layout

PRECISION = 24
"""Leading bits in which a sum must hold. Lower ones may have been cut off or padded."""
FILTER_TAPS, FILTER_ZEROS = 14, 3


@kernel
def _signed_taps(
    steps: NDArray[np.int64], tolerance: int, checks: int, period: int, bucket_bits: int, extra: int
) -> tuple[int, int, int]:
    """Signed lags (a, b, c) with steps[i] + steps[i + a] + steps[i + b] + steps[i + c] near 0 at each check.

    The checks are at the multiples i of `period` below `checks`.
    A negative lag subtracts its step, and c, which is tried up to `extra`, may be 0 for none. Given a and c, b is
    looked up by the size that its step must have.
    """
    lags, shift = len(steps) - checks, 63 - bucket_bits
    first = np.zeros((1 << bucket_bits) + 1, np.int64)
    following = np.zeros(lags, np.int64)
    for b in range(lags - 1, 0, -1):
        bucket = abs(steps[b] >> 1) >> shift - 1
        following[b], first[bucket] = first[bucket], b
    for size in range(2 * extra + 1):
        c = (size + 1) // 2 * (1 if size % 2 else -1)
        for signed in range(2 * abs(c) + 2, 2 * lags):
            a = signed // 2 * (1 if signed % 2 else -1)
            rest = steps[0] + np.sign(a) * steps[abs(a)] + np.sign(c) * steps[abs(c)]
            low = max(abs(rest >> 1) - tolerance // 2, 0) >> shift - 1
            for bucket in range(low, min(abs(rest >> 1) + tolerance // 2 >> shift - 1, 1 << bucket_bits) + 1):
                lag = first[bucket]
                while lag:
                    for b in (lag, -lag):
                        held = 0
                        while held < checks and lag > abs(a):
                            total = steps[held] + np.sign(a) * steps[held + abs(a)] + np.sign(b) * steps[held + lag]
                            if not -tolerance <= total + np.sign(c) * steps[held + abs(c)] <= tolerance:
                                break
                            held += period
                        if held == checks:
                            return a, b, c
                    lag = following[lag]
    return 0, 0, 0


@dataclass(eq=False)
class LaggedSums(Search):
    """Lagged Fibonacci and subtract-with-borrow: x[t] = +-x[t-a] +- x[t-b], with a third lag if there are 3 `taps`.

    A `period` of 2 finds them where outputs were paired into wider words, first one high, which shuffles the lags.
    """

    taps: int = 2
    period: int = 1
    solves = True

    def size(self, level: int) -> int:
        return doubled(96 * self.view.width, level)

    def work(self, level: int, size: int) -> float:
        """Narrow words match by chance so often that long lags take quadratic time."""
        words = size // self.view.width
        return 20 + (1 + self._third_lags(words)) * words * (0.03 + words / 2 ** min(self.view.bits, PRECISION) / 2)

    def _third_lags(self, words: int) -> int:
        return words // 3 if self.taps == 3 else 0

    def run(self, sample: Block, level: int) -> Lead | None:
        view, period, precision = self.view, self.period, min(real_bits(sample, self.view), PRECISION)
        if precision < 7:
            return None
        words, checks = fractions(sample, view)[::-1], math.ceil(48 / (precision - 3))
        steps = (words[period:] - words[:-period]).view(np.int64)[: 1 << precision + 3]
        lags, extra = len(steps) - checks * period, self._third_lags(len(words))
        if lags < checks:
            return None
        tolerance, bucket_bits = 3 + bool(extra) << 64 - precision, min(lags.bit_length() + 1, precision - 3)
        signed = _signed_taps(steps, tolerance, checks * period, period, bucket_bits, min(extra, lags - 1))
        factors = {0: 1} | {abs(lag): 1 if lag > 0 else -1 for lag in signed if lag}
        return relation_lead(sample, view, factors, checks, 1, period) if signed[0] else None


@dataclass(eq=False)
class LaggedProduct(Search):
    """Long multiply-with-carry: x[t] is a linear function of a word or two far back, whatever the multiplier.

    A short filter is made to cancel three successive words. It then nearly cancels again one lag later.
    """

    solves = True

    def size(self, level: int) -> int:
        return doubled(320 * self.view.width, 2 * level)

    def work(self, level: int, size: int) -> float:
        return 200 + 0.01 * size / self.view.width

    def run(self, sample: Block, level: int) -> Lead | None:
        view = self.view
        words, bits = fractions(sample, view), real_bits(sample, view)
        length = len(words) - FILTER_TAPS
        filtered = np.zeros(length, np.uint64)
        for at, tap in enumerate(_cancelling_filter(words, bits).view(np.uint64)):
            filtered += words[at : at + length] * tap
        leads = []
        for residuals in (filtered[1:], np.diff(filtered)):  # the second allows a term x[t-1]
            sizes = np.abs(residuals.view(np.int64)[FILTER_ZEROS:] >> 1)
            sizes = np.maximum(sizes[:-1], sizes[1:])
            lag = int(sizes.argmin()) + FILTER_ZEROS
            if (sizes.min() / 2**62) ** 2 * len(sizes) < 0.01:
                for lags in ([0, lag], [0, lag + 1], [0, lag, lag + 1], [0, 1, lag, lag + 1, lag + 2]):
                    leads.append(relate(sample, view, lags, 16))
        return next((lead for lead in leads if lead and lead.score > 4 * PROMISING), None)


def _cancelling_filter(words: NDArray[np.uint64], bits: int) -> NDArray[np.int64]:
    """Taps that sum to 0, and that give exactly 0 on the first FILTER_ZEROS windows of these `bits`-bit fractions.

    Cancelling modulo the word is not enough, because the carry grows with the word as a real number. So each sum is
    made to vanish 16 bits at a time, from its lowest bits to beyond the top of the word.
    """
    heads = np.array([words[at : at + FILTER_TAPS] for at in range(FILTER_ZEROS)])
    slices = [heads << shift for shift in range(bits - 16, 0, -16)] + [heads, heads >> 16, heads >> 32]
    constants = np.array([[1 << 48], [1 << 32]], np.uint64).repeat(FILTER_TAPS, axis=1)
    return short_vectors(np.concatenate([constants, *slices]), MOST_PRECISION)[0]


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in views_with_odds(layout):
        yield LaggedSums(view, odds)
        if view.width in (2, 4):
            yield LaggedSums(view, 8 * odds, period=2)
        if view.width > 2 and not view.offset:
            yield LaggedSums(view, 2 * odds, taps=3)
        if view.width > 2 or odds == 1:
            yield LaggedProduct(view, odds)
