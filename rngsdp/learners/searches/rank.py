"""Parities that always hold across the bits of a window of words, found by the rank of its matrix."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rngsdp.jit import kernel, popcount
from rngsdp.learners.leads import Lead, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.bit_rows import (
    ONE,
    Rows,
    feature_lanes,
    packed_bits,
    single_bits,
    window_masks,
    window_rows,
)
from rngsdp.learners.views import likely_views, views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import parity_lens

SPARE = 20
"""Equations beyond the unknowns. Each halves the chance of a dependency in noise."""
MOST_EQUATIONS = 1 << 14
"""Their matrix takes 64 MiB."""
CIPHER_BLOCKS = (16, 64)
"""Bytes that ciphers and counter-based generators make at once."""


@kernel
def _rank(rows: Rows) -> int:
    """By the method of four Russians: each byte of columns is cleared with one table of XORs. Spoils `rows`."""
    count, size = rows.shape
    table, reached = np.zeros((256, size), np.uint64), np.zeros(256, np.bool_)
    rank = 0
    for strip in range(8 * size):
        word, shift = strip // 8, np.uint64(8 * (strip % 8))
        first, stop = np.uint64(word), np.uint64(size)
        for value in range(256):
            reached[value] = value == 0
        for row in range(rank, count):
            own = rows[row]
            byte = own[word] >> shift & np.uint64(255)
            if reached[byte]:
                mixed = table[byte]
                for i in range(first, stop):
                    own[i] ^= mixed[i]
                continue
            # A new pivot. It doubles the table, and leaves the rows that are still to be cleared.
            for value in range(256):
                if reached[value] and not reached[np.uint64(value) ^ byte]:
                    known, new = table[value], table[np.uint64(value) ^ byte]
                    for i in range(first, stop):
                        new[i] = known[i] ^ own[i]
                    reached[np.uint64(value) ^ byte] = True
            cleared = rows[rank]
            for i in range(first, stop):
                own[i] = cleared[i]
            rank += 1
    return rank


@kernel
def _eliminate(rows: Rows, size: int, most: int) -> int:
    """Reduces each row by those before it, over its first `size` words; the later words track which rows were mixed.

    Returns the row that became zero with the fewest others, of the first `most` that do, or -1.
    """
    best, least = -1, 1 << 62
    for row in range(len(rows)):
        pivot = rows[row]
        word = 0
        while word < size and not pivot[word]:
            word += 1
        if word == size:
            weight = 0
            for i in range(size, len(pivot)):
                weight += popcount(pivot[i])
            best, least = (row, weight) if weight < least else (best, least)
            most -= 1
            if not most:
                break
            continue
        bit = pivot[word] & ~(pivot[word] - ONE)
        for later in range(row + 1, len(rows)):
            other = rows[later]
            if other[word] & bit:
                for i in range(len(pivot)):
                    other[i] ^= pivot[i]
    return best


@dataclass(eq=False)
class WindowDependencies(Search):
    """Any constant parity of one group of bits, in as many successive words as the sample can settle.

    With a `period`, it need hold only at one place in each block of that many words.
    """

    groups: list[list[int]]
    first: int = 96
    """Equations at the first level."""
    period: int = 1
    solves = True

    def size(self, level: int) -> int:
        return doubled(min(self.first << level, MOST_EQUATIONS) * self.period * self.view.width)

    def work(self, level: int, size: int) -> float:
        equations = size / self.view.width / self.period
        return len(self.groups) * (60 + equations / 8 + equations**2 * (1 + equations / 6000) / 3000)

    def run(self, sample: Block, level: int) -> Lead | None:
        return next(filter(None, (self._dependency(sample, masks) for masks in self.groups)), None)

    def _dependency(self, sample: Block, masks: list[int]) -> Lead | None:
        view, period, words = self.view, self.period, self.view.words(sample)
        # Each word of the span adds an unknown for each mask, and takes a word from the equations.
        count = (len(words) - period) * len(masks) // (len(masks) * period + 1) // 64 * 64
        span = (count - SPARE) // len(masks) // period * period
        if span < 1:
            return None
        changes = (words[period:] ^ words[:-period])[: count * period + span - 1]  # This cancels the constant.
        rows = window_rows(feature_lanes(changes, masks, span, period), span, period)
        if (rank := _rank(rows.copy())) == len(rows):
            return None
        rows = rows[: rank + len(masks)]  # Only now is the slow search for a short dependency worth its time.
        matrix, own = np.hstack([rows, np.zeros((len(rows), -(-len(rows) // 64)), np.uint64)]), np.arange(len(rows))
        matrix[own, rows.shape[1] + own // 64] = ONE << (own % 64).astype(np.uint64)
        row = _eliminate(matrix, rows.shape[1], len(masks))
        members = packed_bits(matrix[row, rows.shape[1] :])
        phase = (view.index_from(sample.origin) + span - 1) % period
        lens = partial(parity_lens, view, window_masks(members, masks), period, phase)
        return table_lead((count - row) * math.log(2) - 2, lens, sample, solved=True)


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in views_with_odds(layout, swaps=False, offsets=False):
        bits = single_bits(view.filler(layout), view.bits)
        yield WindowDependencies(view, odds, [bits])
        yield WindowDependencies(view, 2 * odds, [bits[:4]])
    view = likely_views(layout)[-1]
    for block in CIPHER_BLOCKS:  # It starts with enough equations for the bits of two blocks.
        yield WindowDependencies(
            view, 1 / 2, [single_bits(view.filler(layout), view.bits)], 20 * block, block // view.width
        )


def deep_searches(layout: Layout) -> Iterator[Search]:
    """Buffers of dozens of words or more, whose lowest bit is linear in the others, or in itself and one other."""
    for view, odds in views_with_odds(layout, (4, 8), swaps=False, offsets=False):
        bits = single_bits(view.filler(layout), view.bits)
        yield WindowDependencies(view, odds**2, [bits], first=2400)
        if len(bits) > 1:
            yield WindowDependencies(view, odds**2, [[bits[0], other] for other in bits[1:]], first=1024)
