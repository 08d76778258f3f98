"""Bits, bytes and words that equal those a fixed distance before them."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.lens import Lens, plain_lens
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.readouts import Range, Weight
from rngsdp.detectors.lenses.views import Unsigned, View
from rngsdp.detectors.searches.leads import Lead, counted_lead, table_lead
from rngsdp.detectors.witnesses.table import TableWitness
from rngsdp.jit import kernel, load64, popcount

UNITS = np.array([1, 8, 16, 32])
"""Bits in the things that are compared."""


@kernel
def _count_matches(data: NDArray[np.uint8], first: int, count: int, lag: int) -> tuple[int, int, int, int]:
    """In `count` 8-byte words from `first` on: how many of each of UNITS equal those `lag` bytes before."""
    low7, high = np.uint64(0x7F7F7F7F7F7F7F7F), np.uint64(0x8080808080808080)
    unequal = singles = 0
    pairs = quads = np.uint64(0)
    for i in range(count):
        changed = load64(data, first + 8 * i) ^ load64(data, first + 8 * i - lag)
        same = ~((changed & low7) + low7 | changed) & high
        unequal += popcount(changed)
        singles += popcount(same)
        same &= same >> np.uint64(8) & np.uint64(0x0080008000800080)
        folded = (same >> np.uint64(7)) + (same >> np.uint64(39))
        pairs += folded + (folded >> np.uint64(16)) & np.uint64(7)
        same &= same >> np.uint64(16)
        quads += (same >> np.uint64(7) & np.uint64(1)) + (same >> np.uint64(39) & np.uint64(1))
    return 64 * count - unequal, singles, int(pairs), int(quads)


def count_matches(block: Block, lag: int, offset: int, most: int) -> list[int]:
    """Bytes compared (the last `most` fresh ones at most), then the matches for each of UNITS."""
    first = max(block.start - block.origin, len(block.data) - most, lag)
    first += (offset - first) % 8
    count = max(len(block.data) - first, 0) // 8
    return [8 * count, *_count_matches(block.data, first, count, lag)]


def match_lead(counts: NDArray[np.int64], places: NDArray[np.int64], layout: Layout) -> Lead:
    """The most surprising of the `count_matches` at each (lag, offset)."""
    lags, offsets = places.T
    trials, hits = np.maximum(counts[:, :1] * 8 // UNITS, 1), counts[:, 1:]
    chance, misses = 2.0**-UNITS, trials - hits
    scores = hits * np.log(np.maximum(hits, 1) / (trials * chance))
    scores += misses * (np.log1p(-np.minimum(hits, trials - 1) / trials) - np.log1p(-chance))
    scores[(8 * lags[:, None] % UNITS > 0) | (counts[:, :1] == 0)] = -np.inf
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    lag, unit, matched, total = int(lags[row]), int(UNITS[column]), int(hits[row, column]), int(trials[row, column])
    score = float(scores[row, column]) - math.log(scores.size) - 1
    if unit > 1:
        counted = np.array([total - matched, matched])
        return counted_lead(
            score, partial(_equality, View(unit // 8, int(offsets[row]) % (unit // 8)), lag * 8 // unit), counted
        )
    return Lead(score, partial(_agreement, View(math.gcd(lag, (layout.word or 32) // 8)), lag, matched / total))


def _agreement(view: View, lag: int, share: float) -> TableWitness:
    """For bits that equal those `lag` bytes before them with probability `share`."""
    lens = Lens(view, Xor.of_words([0, lag // view.width], view.bits), Weight(view.ones))
    ones = np.arange(view.bits + 1)
    return TableWitness.expecting(lens, (2 - 2 * share) ** ones * (2 * share) ** ones[::-1])


def _equality(view: View, lag: int) -> Lens:
    return Lens(view, Xor.of_words([0, lag], view.bits), Range(0, view.bits, 0, 1))


def favourites(sample: Block, view: View) -> Lead | None:
    """One value that keeps coming, or else the most common distance, however long, at which values come again."""
    words = view.wide(sample)
    tagged = np.sort(words << 32 | np.arange(len(words), dtype=np.uint64))
    again = np.flatnonzero(np.diff(tagged >> 32) == 0)
    if not len(again):
        return None
    (value, copies), (lag, hits) = _commonest(tagged[again] >> 32), _commonest(tagged[again + 1] - tagged[again])
    expected = len(words) / 2**view.bits
    common = _excess_nats(copies + 1, expected) - view.bits * math.log(2)
    spaced = _excess_nats(hits, expected) - math.log(len(words))
    if common > spaced:
        return table_lead(common - 2, partial(plain_lens, view, Range(0, view.bits, value, 1)), sample)
    return table_lead(spaced - 2, partial(_equality, view, lag), sample)


def _commonest(values: Unsigned) -> tuple[int, int]:
    distinct, times = np.unique(values, return_counts=True)
    return int(distinct[times.argmax()]), int(times.max())


def _excess_nats(hits: int, expected: float) -> float:
    return hits * math.log(hits / expected) - hits + expected if hits > expected else 0.0
