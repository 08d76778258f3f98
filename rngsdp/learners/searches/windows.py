"""The joint histogram of one small field over successive words, and its whole Walsh spectrum."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel, load64
from rngsdp.learners.leads import Lead, counted_lead
from rngsdp.learners.search import CountingSearch, Counts, Search, doubled
from rngsdp.learners.searches.histograms import dense_nats, walsh_transform
from rngsdp.learners.views import likely_views, views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import MOST_CELLS, parity_lens, plain_lens
from rngsdp.proof.lenses.readouts import Field
from rngsdp.proof.lenses.views import View

FIELDS = ((4, 4, False), (4, 4, True), (2, 8, False), (1, 16, False), (8, 2, False), (8, 2, True), (4, 5, False))
"""The windows that are tried: bits in the field, words, and whether it is the top of the word and not the bottom."""


@kernel
def _count_windows(
    data: NDArray[np.uint8], width: int, low: int, bits: int, words: int, counts: NDArray[np.uint32]
) -> None:
    """The newest word's field is lowest in a window."""
    window, last = np.uint64(0), np.uint64(len(counts) - 1)
    field = np.uint64((1 << bits) - 1)
    for t in range((len(data) - 8) // width + 1):
        window = (window << np.uint64(bits) | load64(data, t * width) >> np.uint64(low) & field) & last
        counts[window] += np.uint32(t >= words - 1)


@dataclass(eq=False)
class FieldWindows(CountingSearch):
    """Any parity, or the whole table, of `bits` bits from bit `low` up in `words` successive words."""

    low: int
    bits: int
    words: int

    def size(self, level: int) -> int:
        return doubled(2 ** (self.bits * self.words) / 16 * self.view.width, level)

    def work(self, level: int, size: int) -> float:
        return 20 + 2 ** (self.bits * self.words) / 500 + 1e-3 * size / self.view.width

    def count(self, sample: Block) -> Counts:
        counts, view = np.zeros(1 << self.bits * self.words, np.uint32), self.view
        _count_windows(view.fresh_words(sample).view(np.uint8), view.width, self.low, self.bits, self.words, counts)
        return counts

    def lead(self, counts: Counts, sample: Block) -> Lead | None:
        view, low, bits, total = self.view, self.low, self.bits, int(counts.sum())
        if not total:
            return None
        excess = counts.astype(np.float32) - np.float32(total / len(counts))
        dense = -math.inf
        if len(counts) <= min(MOST_CELLS, total):
            freedom = len(counts) - (len(counts) >> bits)
            margin = excess.reshape(-1, 1 << bits) @ np.ones(1 << bits, np.float32)
            dense = (
                dense_nats(float(excess @ excess - margin @ margin / (1 << bits)) * len(counts) / total, freedom) - 2
            )
        walsh_transform(excess)
        mask = int(np.abs(excess[1:]).argmax()) + 1
        sparse = float(excess[mask]) ** 2 / (2 * total) - math.log(len(counts))
        if dense > max(0, sparse):
            lens = partial(plain_lens, view, Field(low, bits), tuple(range(1, self.words)))
            return counted_lead(dense, lens, counts.reshape(-1, 1 << bits))
        masks = {lag: (mask >> lag * bits & (1 << bits) - 1) << low for lag in range(self.words)}
        even = min(max(round((total + float(excess[mask])) / 2), 0), total)
        return counted_lead(sparse, partial(parity_lens, view, masks), np.array([even, total - even]))


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in views_with_odds(layout, (4, 8), swaps=False):
        for index, (bits, words, top) in enumerate(FIELDS if odds == 1 else FIELDS[:1]):
            if bits <= view.bits - view.filler(layout):
                low = view.bits - bits if top else view.filler(layout)
                yield FieldWindows(view, odds * (2 if index else 1), low, bits, words)


def value_searches(layout: Layout) -> Iterator[Search]:
    """The 16-bit values at either alignment, and at the top of wider words."""
    for view in (View(2), View(2, 1), *(view for view in likely_views(layout) if view.width > 2)):
        yield FieldWindows(view, 1 + view.offset, view.bits - 16, 16, 1)
