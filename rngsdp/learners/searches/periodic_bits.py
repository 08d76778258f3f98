"""Sequences of bits that nearly repeat, or nearly invert, at a short lag."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rngsdp.jit import kernel, popcount
from rngsdp.learners.leads import Lead, bias_nats, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.bit_rows import ONE, Rows, bit_rows, single_bits
from rngsdp.learners.views import likely_views, views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import parity_lens


@kernel
def most_periodic(rows: Rows, lags: int) -> tuple[int, int, int, int]:
    """The (ones, trials, row, lag) of the most lopsided XOR of a row with itself, up to `lags` bits later."""
    size = rows.shape[1] - lags // 64 - 1
    gap, best = -1, (0, 64 * size, 0, 1)
    shifted = np.empty(rows.shape[1] - 1, np.uint64)
    for row in range(len(rows)):
        bits = rows[row]
        for shift in range(min(64, lags + 1)):
            for i in range(len(shifted)):
                shifted[i] = bits[i] >> np.uint64(shift) | bits[i + 1] << ONE << np.uint64(63 - shift)
            for lag in range(shift if shift else 64, lags + 1, 64):
                later, ones = shifted[lag // 64 :], 0
                for i in range(size):
                    ones += popcount(bits[i] ^ later[i])
                if abs(ones - 32 * size) > gap:
                    gap, best = abs(ones - 32 * size), (ones, 64 * size, row, lag)
    return best


@dataclass(eq=False)
class PeriodicBits(Search):
    """Each feature, the parity of a word under a mask, against itself at every lag up to a limit."""

    features: list[int]
    reach: float
    """The limit is this times the square root of the number of words that the level would like."""

    def size(self, level: int) -> int:
        return doubled(160 * self.view.width, level)

    def _lags(self, level: int, words: int) -> int:
        return min(max(63, int(self.reach * math.sqrt(160 << level))), words // 256 * 64 + 63)

    def work(self, level: int, size: int) -> float:
        words = size // self.view.width
        return 30 + len(self.features) * words * (1 + (self._lags(level, words) + 64) / 128) / 8000

    def run(self, sample: Block, level: int) -> Lead | None:
        words = self.view.wide(sample)
        lags = self._lags(level, len(words))
        if len(words) < lags + 65:
            return None
        ones, trials, row, lag = most_periodic(bit_rows(words[: len(words) // 64 * 64], self.features), lags)
        lens = partial(parity_lens, self.view, dict.fromkeys((0, lag), self.features[row]))
        return table_lead(bias_nats(ones, trials) - math.log(len(self.features) * lags), lens, sample)


def searches(layout: Layout) -> Iterator[Search]:
    """Hashes of a counter end in x ^= x >> k. Undoing that, for any k, bares the lowest bit of a product, which has
    not been mixed and so nearly repeats at some lag. Single bits may lean on themselves at a short one."""
    for view, odds in views_with_odds(layout, (4, 8)):
        low = view.filler(layout)
        if unshifted := [sum(1 << bit for bit in range(low, view.bits, k)) for k in range(3, view.bits - low + 1)]:
            yield PeriodicBits(view, odds, unshifted, reach=24)
    view = likely_views(layout)[0]
    yield PeriodicBits(view, 1, single_bits(view.filler(layout), view.bits), reach=0)
