"""Parities that always hold along one bit lane, found by Berlekamp-Massey. They share a ladder with small ranks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel, popcount
from rngsdp.learners.leads import Lead, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches import rank
from rngsdp.learners.searches.bit_rows import (
    ONE,
    bit_rows,
    packed_bits,
    single_bits,
)
from rngsdp.learners.views import views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import parity_lens


@kernel
def _berlekamp_massey(backwards: NDArray[np.uint64], length: int, polynomial: NDArray[np.uint64]) -> int:
    """The linear complexity of a sequence that is packed newest bit first. Fills in its connection polynomial."""
    size = len(backwards)
    shifted = np.zeros((64, 2 * size + 2), np.uint64)
    for shift in range(64):
        for i in range(size):
            above = backwards[i + 1] << ONE << np.uint64(63 - shift) if i + 1 < size else np.uint64(0)
            shifted[shift, i] = backwards[i] >> np.uint64(shift) | above
    # Earlier polynomials keep a zero word in front, so that a shift can borrow from below.
    previous, spare = np.zeros(size + 3, np.uint64), np.zeros(size + 3, np.uint64)
    polynomial[0] = previous[1] = ONE
    complexity, previous_words, gap = 0, 1, 1
    for n in range(length):
        at, used = length - 1 - n, complexity // 64 + 1
        window, product = shifted[at % 64, at // 64 :], np.uint64(0)
        for i in range(used):
            product ^= polynomial[i] & window[i]
        if popcount(product) & 1:
            grows = 2 * complexity <= n
            if grows:
                for i in range(used):
                    spare[i + 1] = polynomial[i]
            target, up, down = polynomial[gap // 64 :], np.uint64(gap % 64), np.uint64(63 - gap % 64)
            for i in range(min(previous_words + 1, len(target))):
                target[i] ^= previous[i + 1] << up | previous[i] >> ONE >> down
            if grows:
                previous, spare = spare, previous
                complexity, previous_words, gap = n + 1 - complexity, used, 0
        gap += 1
    return complexity


def shortest_recurrence(backwards: NDArray[np.uint64], length: int) -> tuple[int, NDArray[np.uint64]]:
    polynomial = np.zeros(len(backwards) + 2, np.uint64)
    return _berlekamp_massey(backwards, length, polynomial), polynomial


@dataclass(eq=False)
class LaneRecurrences(Search):
    """A linear feedback shift register in one bit of the words; `every` 8 tries only the lowest bit of each byte."""

    every: int = 1
    solves = True

    def size(self, level: int) -> int:
        """With fewer lanes it starts on longer samples, and leaves the short ones to the search of all lanes."""
        return doubled(96 * self.every * self.view.width, level)

    def work(self, level: int, size: int) -> float:
        words = size // self.view.width
        return 30 + -(-self.view.bits // self.every) * words * (0.034 + words / 2.7e6)

    def run(self, sample: Block, level: int) -> Lead | None:
        words = self.view.wide(sample)
        masks = single_bits(self.view.filler(sample.layout), self.view.bits)[:: self.every]
        found = [shortest_recurrence(row, len(words)) for row in bit_rows(words[::-1], masks)]
        lane = min(range(len(masks)), key=lambda i: found[i][0])
        complexity, polynomial = found[lane]
        # A false lead has thousands of taps and is costly to refute, so ask for more spare equations than usual.
        score = (len(words) - 2 * complexity - rank.SPARE / 2) * math.log(2) - math.log(len(masks)) - 2
        if score < 0:
            return None
        taps = dict.fromkeys(packed_bits(polynomial), masks[lane])
        return table_lead(score, partial(parity_lens, self.view, taps), sample, solved=True)


def searches(layout: Layout) -> Iterator[Search]:
    """A bit lane is the same in either byte order and wherever a word starts, so plain views cover every stream."""
    for view, odds in views_with_odds(layout, swaps=False, offsets=False):
        yield LaneRecurrences(view, odds)
        yield LaneRecurrences(view, odds**2 / 8, every=64)  # The lowest bit of a sum or a product has no carry.
        if view.width > 1:
            yield LaneRecurrences(view, odds, every=8)
    yield from rank.searches(layout)
