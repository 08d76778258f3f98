"""Finds small integers h with sum h[i] * x[t - i] nearly constant, by lattice reduction. No modulus need be known.

Any window of bits from a linear congruential, multiply-with-carry or multiple recursive generator is the leading part
of a fraction that obeys such relations exactly, so the small ones survive truncation.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.learners.base import PROMISING
from rngsdp.learners.leads import Lead, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.lattices import MOST_PRECISION, MOST_TERMS, short_vectors
from rngsdp.learners.views import views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import Lens
from rngsdp.proof.lenses.mixes import Sum, trailing_zeros
from rngsdp.proof.lenses.readouts import Range
from rngsdp.proof.lenses.views import View

CHECKS = 64
"""Most windows on which a reduced basis is tried."""


SHORTEST = ((2, 8), (3, 8), (6, 8))
"""Terms and windows for states of one, two and a few words. They are tried first, since a short relation reads best."""
COARSE = (18, 9)
"""Precisions for outputs whose low bits are noise to the recurrence, as when two moduli are combined."""
COARSE_SIDE = 27
"""Holds the 192 bits of two third-order recurrences at a precision of 18."""
STRIDES = (2, 3, 4, 8, 16, 256, 4096)
"""How many streams may be interleaved. At a high power of 2, a polynomial map modulo 2^n looks linear."""


def fractions(sample: Block, view: View) -> NDArray[np.uint64]:
    """Words moved to the top of 64 bits and cleared of padding, so that every width wraps alike."""
    filler = view.filler(sample.layout)
    return view.wide(sample) >> np.uint64(filler) << np.uint64(64 - view.bits + filler)


def real_bits(sample: Block, view: View) -> int:
    return view.bits - view.filler(sample.layout)


@dataclass(eq=False)
class Recurrences(Search):
    """Relations between neighbouring words, or every `stride`-th one, that hold in their top `precision` bits.

    A lattice of n terms and n windows finds states of up to about precision * n / 2 bits.
    """

    precision: int
    is_coarse: bool = False
    stride: int = 1
    solves = True

    def _shapes(self, level: int) -> list[tuple[int, int]]:
        """Terms and windows. Each level takes about twice the work."""
        first = COARSE_SIDE if self.is_coarse else 90 / math.sqrt(self.precision)
        side = round(min(first * 2 ** (level / 3), MOST_TERMS))
        return [*SHORTEST * (not self.is_coarse), (side, side)]

    def size(self, level: int) -> int:
        """A loose relation takes more windows to tell from chance."""
        terms, windows = self._shapes(level)[-1]
        return doubled(max(256, self.view.width * (terms * self.stride + windows + 512 // self.precision)))

    def work(self, level: int, size: int) -> float:
        return sum(
            100 + (terms + windows) ** 3 * (self.precision + 20) / 2800 for terms, windows in self._shapes(level)
        )

    def run(self, sample: Block, level: int) -> Lead | None:
        lead = None
        for terms, windows in self._shapes(level):
            lead = relate(sample, self.view, range(0, terms * self.stride, self.stride), windows, self.precision)
            if lead and lead.score > PROMISING:
                break
        return lead


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in views_with_odds(layout):
        exact = min(view.bits - view.filler(layout), MOST_PRECISION)
        yield Recurrences(view, odds, exact)
        for coarse in (coarse for coarse in COARSE if coarse + 4 < exact):
            is_usual = view.width == 4 and coarse == COARSE[0]  # Combined generators have moduli near 2^32.
            yield Recurrences(view, math.sqrt(odds) / 2 if is_usual else 4 * odds, coarse, is_coarse=True)
        if odds == 1:
            yield from (Recurrences(view, 2 * min(stride, 4), exact, stride=stride) for stride in STRIDES)


def relate(
    sample: Block, view: View, lags: Sequence[int], windows: int, precision: int = MOST_PRECISION
) -> Lead | None:
    words = fractions(sample, view)
    ends = np.arange(len(words) - 1, max(lags) - 1, -1)[: windows + 1 + CHECKS]
    if len(ends) < windows + 8:
        return None
    taps = words[ends - np.array(lags)[:, None]]
    precision = min(precision, real_bits(sample, view))
    # Differences of successive windows cancel the constant.
    vectors = short_vectors(np.diff(taps[:, : windows + 1]).T, precision)
    sums = vectors.view(np.uint64) @ taps[:, windows:]
    spreads = np.ptp((sums - sums[:, :1]).view(np.int64).astype(np.float64), axis=1)
    # An even factor on the newest word wastes bits just as a spread does.
    newest = vectors[np.arange(len(vectors)), (vectors != 0).argmax(axis=1)]
    spreads += 2.0 ** (64 - real_bits(sample, view)) * (newest & -newest)
    factors = dict(zip(lags, vectors[spreads.argmin()].tolist(), strict=True))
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
