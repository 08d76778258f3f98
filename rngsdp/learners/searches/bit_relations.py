"""Parities of a few features that hold more often than not. A feature is one bit, or the XOR of two adjacent ones."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import numpy as np

from rngsdp.jit import kernel, popcount
from rngsdp.learners.leads import Lead, bias_nats, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.bit_rows import Rows, single_bits, window_masks, window_rows
from rngsdp.learners.views import likely_views, views_with_odds
from rngsdp.proof.block import HISTORY, Block, Layout
from rngsdp.proof.lenses.lens import parity_lens
from rngsdp.proof.lenses.views import View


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


class Anchors(Enum):
    """Which features every candidate starts from."""

    NEWEST = auto()
    """Any one of the newest word."""
    LOWEST = auto()
    """The lowest bits of any of the three newest words. They have no carry."""
    TOP = auto()
    """The highest feature of any word."""


@dataclass(eq=False)
class BitRelations(Search):
    """Tries each anchor with up to `terms` other features of `span` words, on `samples` windows.

    Levels double the samples, and every third one doubles the candidates too, by a longer span.
    """

    features: list[int]
    anchors: Anchors
    terms: int
    span: int
    samples: int
    period: int = 1
    """Only every such word is used."""

    def _span(self, level: int) -> int:
        capped = max(level - (HISTORY // self.size(0)).bit_length(), 0)
        return math.ceil(self.span * 2 ** ((level // 3 + capped) / self.terms))

    def _anchors(self, span: int) -> list[list[int]]:
        """Each as rows of `window_rows`."""
        count = len(self.features)
        if self.anchors is Anchors.LOWEST:
            return [list(some) for size in (1, 2, 3) for some in itertools.combinations((0, count, 2 * count), size)]
        rows = range(count) if self.anchors is Anchors.NEWEST else range(count - 1, span * count, count)
        return [[row] for row in rows]

    def size(self, level: int) -> int:
        return doubled((self.samples * self.period + 64) * self.view.width, level)

    def work(self, level: int, size: int) -> float:
        span = self._span(level)
        rows, samples = span * len(self.features), size / self.view.width / self.period
        return 60 + 1.4e-4 * samples * (rows + len(self._anchors(span)) * math.comb(rows, self.terms) / 64)

    def run(self, sample: Block, level: int) -> Lead | None:
        view, span, period = self.view, self._span(level), self.period
        words, anchors = view.wide(sample), self._anchors(span)
        rows = window_rows(words, self.features, span, max(len(words) - span, 0) // (128 * period) * 128, period)
        if not rows.size:
            return None
        bases = np.array([np.bitwise_xor.reduce(rows[some]) for some in anchors])
        score, base, others = most_biased(bases, rows, self.terms)
        masks = window_masks(anchors[base] + others, self.features)
        phase = (view.index_from(sample.origin) + span - 1) % period
        return (
            table_lead(score, partial(parity_lens, view, masks, period, phase), sample) if any(masks.values()) else None
        )


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in views_with_odds(layout, (4,)):
        bits = single_bits(view.filler(layout), view.bits)
        pairs = [3 * bit for bit in bits[:-1]]
        # Add-rotate-XOR: pairs stand in for carries. A counter may flip the sign from one word to the next.
        yield BitRelations(view, odds / 2, bits + pairs, Anchors.LOWEST, terms=3, span=3, samples=256, period=2)
        if pairs:  # The high part of a sum of two linear states keeps their relations, noisily, between pairs.
            yield BitRelations(view, odds, pairs[-31:], Anchors.TOP, terms=3, span=3, samples=2560)
    view = likely_views(layout)[-1]
    view = view if view.width >= 4 or layout.filler else View(4)
    bits = single_bits(view.filler(layout), view.bits)
    yield BitRelations(view, 1, bits, Anchors.NEWEST, terms=1, span=40 // max(view.width, 4), samples=256)
    yield BitRelations(view, 1, bits, Anchors.NEWEST, terms=2, span=3, samples=1280)
