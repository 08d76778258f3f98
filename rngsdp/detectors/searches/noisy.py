"""Parities of a few bits that hold more often than not."""

import itertools
import math
from functools import partial

import numpy as np

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import parity_lens
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.bit_rows import Rows, single_bits, window_masks, window_rows
from rngsdp.detectors.searches.leads import Lead, bias_nats, table_lead
from rngsdp.jit import kernel, popcount


@kernel
def _most_biased(bases: Rows, columns: Rows, terms: int) -> tuple[int, int, int, int, int]:
    """Of each base XOR up to `terms` (1 to 3) of the columns: the most lopsided count of ones, its base and columns.

    Column 0 must be zero, and stands for no term. A count of 0 is passed over: terms that cancel give it too.
    """
    size, count = columns.shape
    half, gap, best = 32 * size, -1, (32 * size, 0, 0, 0, 0)
    ones = np.empty(count, np.int64)
    for base in range(len(bases)):
        for i in range(count if terms > 2 else 1):
            for j in range(i + (i > 0), count if terms > 1 else 1):
                later = ones[j + 1 :]
                for k in range(len(later)):
                    later[k] = 0
                for word in range(0, size, 2):
                    even = bases[base, word] ^ columns[word, i] ^ columns[word, j]
                    odd = bases[base, word + 1] ^ columns[word + 1, i] ^ columns[word + 1, j]
                    evens, odds = columns[word, j + 1 :], columns[word + 1, j + 1 :]
                    for k in range(len(later)):
                        later[k] += popcount(even ^ evens[k]) + popcount(odd ^ odds[k])
                beaten = 0
                for k in range(len(later)):
                    beaten += abs(later[k] - half) > gap
                for k in range(len(later) if beaten else 0):
                    if abs(later[k] - half) > gap and later[k]:
                        gap, best = abs(later[k] - half), (later[k], base, i, j, j + 1 + k)
    return best


def most_biased(bases: Rows, rows: Rows, terms: int) -> tuple[float, int, list[int]]:
    """The score, the base and the rows of the most biased XOR of a base with 1 to `terms` rows."""
    size = rows.shape[1] // 2 * 2
    columns = np.zeros((size, len(rows) + 1), np.uint64)
    columns[:, 1:] = rows[:, :size].T
    ones, base, *chosen = _most_biased(np.ascontiguousarray(bases), columns, terms)
    score = bias_nats(ones, 64 * size) - math.log(len(bases) * math.comb(len(rows) + terms - 1, terms))
    return score, base, [column - 1 for column in chosen if column]


def bit_tuples(sample: Block, view: View, *, span: int, terms: int) -> Lead | None:
    """One bit of the newest word against `terms` other bits of the last `span` words."""
    words, masks = view.wide(sample), single_bits(view.filler(sample.layout), view.bits)
    rows = window_rows(words, masks, span, (len(words) - span) // 128 * 128)
    if not rows.size:
        return None
    score, base, others = most_biased(rows[: len(masks)], rows, terms)
    return _parity_lead(score, sample, view, window_masks([base, *others], masks))


def carry_clusters(sample: Block, view: View) -> Lead | None:
    """Add-rotate-XOR: the lowest bits of three words, which have no carry, against three other bits or pairs of
    adjacent bits, which stand in for one. Only every other word is used, since a counter may flip the sign."""
    words, filler = view.wide(sample), view.filler(sample.layout)
    masks = single_bits(filler, view.bits) + [3 << bit for bit in range(filler, view.bits - 1)]
    rows = window_rows(words, masks, 3, (len(words) - 2) // 256 * 128, step=2)
    if not rows.size:
        return None
    lowest = range(0, len(rows), len(masks))
    anchors = [list(some) for count in (1, 2, 3) for some in itertools.combinations(lowest, count)]
    score, base, others = most_biased(np.array([np.bitwise_xor.reduce(rows[some]) for some in anchors]), rows, 3)
    phase = (view.index_from(sample.origin) + 2) % 2
    return _parity_lead(score, sample, view, window_masks(anchors[base] + others, masks), 2, phase)


def top_carries(sample: Block, view: View, *, span: int) -> Lead | None:
    """A sum of two linear states keeps their relations, noisily, between pairs of adjacent bits. If only its high
    part is shown, the top pair of some word takes part: try each against three other pairs of `span` words."""
    words = view.wide(sample)
    masks = [3 << bit for bit in range(max(view.filler(sample.layout), view.bits - 32), view.bits - 1)]
    rows = window_rows(words, masks, span, (len(words) - span) // 128 * 128)
    if not rows.size:
        return None
    tops = range(len(masks) - 1, len(rows), len(masks))
    score, base, others = most_biased(rows[tops], rows, 3)
    return _parity_lead(score, sample, view, window_masks([tops[base], *others], masks))


def _parity_lead(score: float, sample: Block, view: View, masks: dict[int, int], *when: int) -> Lead | None:
    return table_lead(score, partial(parity_lens, view, masks, *when), sample) if any(masks.values()) else None
