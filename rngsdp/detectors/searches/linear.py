"""Parities that always hold: Berlekamp-Massey along one bit lane, and elimination across the lanes of a window."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import parity_lens
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.bit_rows import ONE, Rows, bit_rows, single_bits, window_masks, window_rows
from rngsdp.detectors.searches.leads import Lead, table_lead
from rngsdp.jit import kernel, popcount

SPARE = 20
"""Equations beyond the unknowns. Each halves the chance of a dependency in noise."""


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


def _set_bits(packed: NDArray[np.uint64]) -> list[int]:
    return np.flatnonzero(np.unpackbits(packed.view(np.uint8), bitorder="little")).tolist()


def lane_recurrence(sample: Block, view: View, *, every: int = 1) -> Lead | None:
    """A linear feedback shift register in one bit of the words; `every` 8 tries only the lowest bit of each byte."""
    words = view.wide(sample)
    masks = single_bits(view.filler(sample.layout), view.bits)[::every]
    found = [shortest_recurrence(row, len(words)) for row in bit_rows(words[::-1], masks)]
    lane = min(range(len(masks)), key=lambda i: found[i][0])
    complexity, polynomial = found[lane]
    # A false lead has thousands of taps and is costly to refute, so ask for more spare equations than usual.
    score = (len(words) - 2 * complexity - SPARE / 2) * math.log(2) - math.log(len(masks)) - 2
    if score < 0:
        return None
    taps = dict.fromkeys(_set_bits(polynomial), masks[lane])
    return table_lead(score, partial(parity_lens, view, taps), sample, solved=True)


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


def window_dependency(sample: Block, view: View, *, low_bits: int = 64, period: int = 1) -> Lead | None:
    """Any constant parity of the `low_bits` of as many successive words as the sample can settle.

    With a `period`, it need hold only at one place in each block of that many words.
    """
    words, filler = view.wide(sample), view.filler(sample.layout)
    masks = single_bits(filler, min(view.bits, filler + low_bits))
    span = (len(words) - (SPARE + 1) * period) // (len(masks) * period + 1)
    span -= span % period
    if span < 1:
        return None
    count = (len(words) - span) // period
    # XOR of successive windows cancels the constant.
    rows = window_rows(words[period:] ^ words[:-period], masks, span, count, period)
    tracker = np.packbits(np.eye(len(rows), -(-len(rows) // 64) * 64, dtype=bool), axis=1, bitorder="little")
    matrix = np.hstack([rows, tracker.view(np.uint64)])
    row = _eliminate(matrix, rows.shape[1], len(masks))
    if row < 0:
        return None
    members = _set_bits(matrix[row, rows.shape[1] :])
    score = (count - row) * math.log(2) - 2
    phase = (view.index_from(sample.origin) + span - 1) % period
    return table_lead(
        score, partial(parity_lens, view, window_masks(members, masks), period, phase), sample, solved=True
    )
