"""Finds small integers h with sum h[i] * x[t - i] nearly constant, by lattice reduction. No modulus need be known.

Any window of bits from a linear congruential, multiply-with-carry or multiple recursive generator is the leading part
of a fraction that obeys such relations exactly, so the small ones survive truncation.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.lenses.mixes import Sum, trailing_zeros
from rngsdp.detectors.lenses.readouts import Range
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.leads import PROMISING, Lead, table_lead

ETA = 0.85
"""With size reduction this lax, and the moduli first, reduction takes half the time and finds the same relations."""
CHECKS = 64
"""Most windows on which a reduced basis is tried."""


class Shape(NamedTuple):
    """A lattice finds states of up to about precision * terms * windows / (terms + windows) bits."""

    terms: int
    windows: int
    precision: int


def fractions(sample: Block, view: View) -> NDArray[np.uint64]:
    """Words moved to the top of 64 bits and cleared of padding, so that every width wraps alike."""
    filler = view.filler(sample.layout)
    return view.wide(sample) >> np.uint64(filler) << np.uint64(64 - view.bits + filler)


def real_bits(sample: Block, view: View) -> int:
    return view.bits - view.filler(sample.layout)


def short_vectors(windows: list[list[int]], modulus: int | None) -> list[list[int]]:
    """Short h that make h @ windows small, modulo `modulus` if there is one."""
    terms, count = len(windows), len(windows[0])
    rows = [[0] * terms + [modulus * (i == j) for j in range(count)] for i in range(count)] if modulus else []
    rows += [[int(i == j) for j in range(terms)] + row for i, row in enumerate(windows)]
    reduced = fmpz_mat(rows).lll(False, 0.99, ETA).tolist()
    return [vector for row in reduced if any(vector := list(map(int, row[:terms])))]


def reduce_shapes(sample: Block, view: View, *, shapes: Sequence[Shape], stride: int = 1) -> Lead | None:
    """Tries each shape, on every `stride`-th word, until one gives a relation."""
    lead = None
    for terms, windows, precision in shapes:
        lead = relate(sample, view, range(0, terms * stride, stride), windows, precision)
        if lead and lead.score > PROMISING:
            break
    return lead


def relate(sample: Block, view: View, lags: Sequence[int], windows: int, precision: int = 64) -> Lead | None:
    words = fractions(sample, view)
    ends = np.arange(len(words) - 1, max(lags) - 1, -1)[: windows + 1 + CHECKS]
    if len(ends) < windows + 8:
        return None
    taps = words[ends - np.array(lags)[:, None]]
    precision = min(precision, real_bits(sample, view))
    # Differences of successive windows cancel the constant.
    vectors = short_vectors((np.diff(taps[:, : windows + 1]) >> 64 - precision).tolist(), 1 << precision)
    sums = np.array([[h % 2**64 for h in vector] for vector in vectors], np.uint64) @ taps[:, windows:]
    spreads = np.ptp((sums - sums[:, :1]).view(np.int64).astype(np.float64), axis=1)
    # An even factor on the newest word wastes bits just as a spread does.
    spreads += [2.0 ** (64 - real_bits(sample, view) + trailing_zeros(next(filter(None, h)))) for h in vectors]
    factors = dict(zip(lags, vectors[int(spreads.argmin())], strict=True))
    return relation_lead(sample, view, factors, windows, len(vectors))


def relation_lead(
    sample: Block, view: View, factors: dict[int, int], used: int, tried: float, period: int = 1
) -> Lead | None:
    """Measures the range that the sum keeps to, leaving out the `used` newest windows, which were fitted.

    With a `period`, it need hold only for every such word, counting back from the last.
    """
    bits = real_bits(sample, view)
    factors = {lag: factor for lag, factor in sorted(factors.items()) if factor % (1 << bits)}
    if not factors:
        return None
    words = fractions(sample, view) >> 64 - bits
    ends = np.arange(len(words) - 1 - used * period, max(factors) - 1, -period)[: 4 * CHECKS]
    if len(ends) < 4:
        return None
    newest = min(factors)

    def measure(factors: dict[int, int]) -> tuple[int, int]:
        """The lowest value of the sum, and how far above that it goes."""
        taps = words[ends - np.array(list(factors))[:, None]]
        sums = np.array([factor % 2**64 for factor in factors.values()], np.uint64) @ taps << 64 - bits
        offsets = (sums - sums[0]).view(np.int64) >> 64 - bits
        return (int(sums[0]) >> 64 - bits) + int(offsets.min()), int(offsets.max()) - int(offsets.min())

    if factors[newest] < 0:
        factors = {lag: -factor for lag, factor in factors.items()}
    lowest, spread = measure(factors)
    if not spread and (solved := _solved(factors, bits, int(np.bitwise_or.reduce(words ^ words[0])))):
        factors, (lowest, spread) = solved, measure(solved)
    fixed = trailing_zeros(factors[newest])
    margin = int(spread * (0.15 + 4 / len(ends)))
    start = (lowest - margin) >> fixed
    count = ((lowest + spread + margin) >> fixed) - start + 1
    size = 1 << bits - fixed
    score = (len(ends) - 1) * math.log(size / ((spread >> fixed) + 1)) - math.log(len(ends) * tried)
    if count > 0.9 * size:  # too wide to call a recurrence, but the detector needs a candidate for its rate
        count, score = size // 2, -PROMISING
    filler = view.bits - bits
    mix = Sum(tuple((lag - newest, factor) for lag, factor in factors.items()), filler)
    kept = Range(filler + fixed, bits - fixed, start % size, count)
    phase = (view.index_until(sample.stop) - 1 - newest) % period
    return table_lead(score, partial(Lens, view, mix, kept, period, phase), sample, solved=True)


def _solved(factors: dict[int, int], bits: int, varying: int) -> dict[int, int] | None:
    """An exact relation, scaled so that it gives the newest word from the others, as the generator's code does.

    Low bits that are not `varying` leave the top of each factor free. Clearing it makes the relation hold at any seed.
    """
    newest = factors[min(factors)]
    common = trailing_zeros(newest)
    size = 1 << bits - common >> trailing_zeros(varying | 1 << bits)
    if size < 2 or any(trailing_zeros(factor) < common for factor in factors.values()):
        return None
    inverse = pow(newest >> common, -1, size)
    scaled = {lag: (factor >> common) * inverse % size for lag, factor in factors.items()}
    # The others change sign when they cross to the right-hand side, where they should read as positive.
    return {lag: (factor - size * (factor > 1)) << common for lag, factor in scaled.items() if factor}
