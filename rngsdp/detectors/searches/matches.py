"""Bits, bytes and words that equal those a fixed distance before them."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.readouts import Range, Weight
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searching import Lead, counted_lead, table_lead
from rngsdp.jit import kernel, load64, popcount

UNITS = np.array([1, 8, 16, 32])
"""Bits in the things that are compared."""


@kernel
def _count_matches(data: NDArray[np.uint8], first: int, count: int, lag: int) -> tuple[int, int, int, int]:
    """In `count` 8-byte words from `first` on: the bits, bytes, 16-bit and 32-bit values equal to those `lag` before."""
    low7, high = np.uint64(0x7F7F7F7F7F7F7F7F), np.uint64(0x8080808080808080)
    unequal = singles = pairs = quads = 0
    for i in range(count):
        changed = load64(data, first + 8 * i) ^ load64(data, first + 8 * i - lag)
        same = ~((changed & low7) + low7 | changed) & high
        unequal += popcount(changed)
        singles += popcount(same)
        same &= same >> np.uint64(8) & np.uint64(0x0080008000800080)
        folded = (same >> np.uint64(7)) + (same >> np.uint64(39))
        pairs += np.int64(folded + (folded >> np.uint64(16)) & np.uint64(7))
        same &= same >> np.uint64(16)
        quads += np.int64((same >> np.uint64(7) & np.uint64(1)) + (same >> np.uint64(39) & np.uint64(1)))
    return 64 * count - unequal, singles, pairs, quads


def count_matches(block: Block, lag: int, most: int) -> list[int]:
    """Bytes compared (the last `most` fresh ones at most), then the matches for each of UNITS."""
    first = max(block.start - block.origin, len(block.data) - most, lag)
    first += -first % 8
    count = max(len(block.data) - first, 0) // 8
    return [8 * count, *_count_matches(block.data, first, count, lag)]


def match_lead(counts: NDArray[np.int64], lags: NDArray[np.int64], layout: Layout) -> Lead:
    """The most surprising of the `count_matches` of each lag."""
    trials, hits = np.maximum(counts[:, :1] * 8 // UNITS, 1), counts[:, 1:]
    chance, misses = 2.0**-UNITS, trials - hits
    scores = hits * np.log(np.maximum(hits, 1) / (trials * chance))
    scores += misses * (np.log1p(-np.minimum(hits, trials - 1) / trials) - np.log1p(-chance))
    scores[(8 * lags[:, None] % UNITS > 0) | (counts[:, :1] == 0)] = -np.inf
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    lag, unit, matched, total = int(lags[row]), int(UNITS[column]), int(hits[row, column]), int(trials[row, column])
    score = float(scores[row, column]) - math.log(scores.size) - 1
    if unit > 1:
        return counted_lead(
            score, partial(_equality, View(unit // 8), lag * 8 // unit), np.array([total - matched, matched])
        )
    view = View(math.gcd(lag, (layout.word or 32) // 8))
    lens = Lens(view, Xor.of_words([0, lag // view.width], view.bits), Weight(view.ones))
    ones, share = np.arange(view.bits + 1), 1 - matched / total
    binomial = lens.null * (2 * share) ** ones * (2 - 2 * share) ** ones[::-1]
    return counted_lead(score, lambda: lens, np.rint(binomial * total / view.bits).astype(np.int64))


def _equality(view: View, lag: int) -> Lens:
    return Lens(view, Xor.of_words([0, lag], view.bits), Range(0, view.bits, 0, 1))


def favourite_gap(sample: Block, view: View) -> Lead | None:
    """The most common distance between a value and its last occurrence, however long."""
    words = view.wide(sample)
    tagged = np.sort(words << 32 | np.arange(len(words), dtype=np.uint64))
    steps = np.diff(tagged)
    gaps, times = np.unique(steps[tagged[1:] >> 32 == tagged[:-1] >> 32], return_counts=True)
    if not len(gaps):
        return None
    lag, hits = int(gaps[times.argmax()]), int(times.max())
    expected = (len(words) - lag) / 2**view.bits
    score = hits * math.log(hits / expected) - hits + expected - math.log(len(words)) - 4
    return table_lead(score if hits > max(1, expected) else -math.inf, partial(_equality, view, lag), sample)
