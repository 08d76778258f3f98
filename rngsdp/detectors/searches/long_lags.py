"""Linear recurrences with a few taps far apart, beyond the reach of a lattice on neighbouring words."""

import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.leads import PROMISING, Lead
from rngsdp.detectors.searches.reduction import fractions, real_bits, relate, relation_lead, short_vectors
from rngsdp.jit import kernel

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


def lagged_sums(sample: Block, view: View, *, extra: int = 0, period: int = 1) -> Lead | None:
    """Lagged Fibonacci and subtract-with-borrow: x[t] = +-x[t-a] +- x[t-b], and a third term if `extra` lags allow.

    A `period` of 2 finds them where outputs were paired into wider words, first one high, which shuffles the lags.
    """
    precision = min(real_bits(sample, view), 24)
    if precision < 7:
        return None
    words, checks = fractions(sample, view)[::-1], math.ceil(48 / (precision - 3))
    steps = (words[period:] - words[:-period]).view(np.int64)[: 1 << min(17, precision + 3)]
    lags = len(steps) - checks * period
    if lags < checks:
        return None
    tolerance, bucket_bits = 3 + bool(extra) << 64 - precision, min(lags.bit_length() + 1, precision - 3)
    signed = _signed_taps(steps, tolerance, checks * period, period, bucket_bits, min(extra, lags - 1))
    factors = {0: 1} | {abs(lag): 1 if lag > 0 else -1 for lag in signed if lag}
    return relation_lead(sample, view, factors, checks, 1, period) if signed[0] else None


def lagged_product(sample: Block, view: View) -> Lead | None:
    """Long multiply-with-carry: x[t] is a linear function of a word or two far back, whatever the multiplier.

    A short filter is made to cancel three successive words. It then nearly cancels again one lag later.
    """
    words, bits = fractions(sample, view), real_bits(sample, view)
    head = (words[: FILTER_TAPS + FILTER_ZEROS] >> 64 - bits).tolist()
    # It must cancel exactly, not just modulo the word, because the carry grows with the word as a real number.
    windows = [[value << 16 for value in (1, *head[at : at + FILTER_ZEROS])] for at in range(FILTER_TAPS)]
    length = len(words) - FILTER_TAPS
    filtered = np.zeros(length, np.uint64)
    for at, tap in enumerate(short_vectors(windows, None)[0]):
        filtered += words[at : at + length] * np.uint64(tap % 2**64)
    leads = []
    for residuals in (filtered[1:], np.diff(filtered)):  # the second allows a term x[t-1]
        sizes = np.abs(residuals.view(np.int64)[FILTER_ZEROS:] >> 1)
        sizes = np.maximum(sizes[:-1], sizes[1:])
        lag = int(sizes.argmin()) + FILTER_ZEROS
        if (sizes.min() / 2**62) ** 2 * len(sizes) < 0.01:
            for lags in ([0, lag], [0, lag + 1], [0, lag, lag + 1], [0, 1, lag, lag + 1, lag + 2]):
                leads.append(relate(sample, view, lags, 16))
    return next((lead for lead in leads if lead and lead.score > 4 * PROMISING), None)
