"""The bit stream against shifted copies of itself. A shift acts alike on most bits of a word, so they are pooled.

Only the byte order of the view matters here, not its width or its start.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rngsdp.learners.leads import Lead, bias_nats, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.bit_rows import bit_rows, single_bits
from rngsdp.learners.searches.periodic_bits import most_periodic
from rngsdp.learners.searches.xor_counts import most_biased, most_biased_work
from rngsdp.learners.views import likely_views
from rngsdp.proof.block import HISTORY, Block, Layout
from rngsdp.proof.lenses.lens import Lens
from rngsdp.proof.lenses.mixes import Xor
from rngsdp.proof.lenses.readouts import Weight
from rngsdp.proof.lenses.views import View

REACH = 192
"""The longest shift, in bits."""


@dataclass(eq=False)
class OneShift(Search):
    """Bits that lean on the bit a fixed distance before them."""

    def size(self, level: int) -> int:
        return doubled(8 << 10, level)

    def work(self, level: int, size: int) -> float:
        return 30 + size / 8 * (64 + _reach(self, level) / 2) / 7000

    def run(self, sample: Block, level: int) -> Lead:
        reach = _reach(self, level)
        ones, trials, _, distance = most_periodic(View(8).words(sample).reshape(1, -1), reach // 2)
        lens = partial(_shift_lens, sample, self.view, {0, distance})
        return table_lead(bias_nats(ones, trials) - math.log(reach), lens, sample)


@dataclass(eq=False)
class TwoShifts(Search):
    """Bits that lean on the XOR of two before them. `paired` first XORs adjacent bits, to cancel carries."""

    paired: bool

    def size(self, level: int) -> int:
        return min(doubled(640, level), HISTORY // 32)  # It holds a copy of the sample for each shift.

    def work(self, level: int, size: int) -> float:
        return 150 + size / 30 + most_biased_work(1, REACH, 2, 8 * size)

    def run(self, sample: Block, level: int) -> Lead:
        bits = np.unpackbits(sample.data, bitorder="big" if self.view.swapped else "little")
        bits = bits[1:] ^ bits[:-1] if self.paired else bits
        count = (len(bits) - REACH) // 128 * 128
        starts = [np.packbits(bits[start:], bitorder="little") for start in range(8)]
        rows = np.array([starts[at % 8][at // 8 :][: count // 8] for at in range(REACH, -1, -1)]).view(np.uint64)
        score, _, others = most_biased(rows[:1], rows[1:], 2)
        distances = {0, *(other + 1 for other in others)}
        distances = distances ^ {distance + 1 for distance in distances} if self.paired else distances
        return table_lead(score, partial(_shift_lens, sample, self.view, distances), sample)


def searches(layout: Layout) -> Iterator[Search]:
    yield OneShift(View(4), 1)
    for swapped, paired in itertools.product((False, True), repeat=2):
        yield TwoShifts(View(4, swapped=swapped), 1 + swapped, paired)


def _reach(search: Search, level: int) -> int:
    """It doubles with each level at which the sample can grow no further."""
    return REACH << max(level + 1 - (HISTORY // search.size(0)).bit_length(), 0)


def _shift_lens(sample: Block, view: View, distances: set[int]) -> Lens:
    """Writes the shifts as rotations of whole words, and keeps the bit positions where the relation is strong."""
    view, taps = View(max(likely_views(sample.layout)[-1].width, 4), swapped=view.swapped), []
    for distance in sorted(distances):
        lag, shift = divmod(distance, view.bits)
        rotation = -shift % view.bits if view.swapped else shift
        near = view.ones >> shift if view.swapped else view.ones << shift & view.ones
        taps += [tap for tap in ((lag, rotation, near), (lag + 1, rotation, view.ones ^ near)) if tap[2]]
    mix, words = Xor(tuple(taps)), view.words(sample)
    reach = max(tap[0] for tap in taps)
    residuals = mix.apply(lambda lag: words[reach - lag : len(words) - lag], view.bits).astype(np.uint64)
    ones = np.bitwise_count(bit_rows(residuals, single_bits(0, view.bits))).sum(axis=1)
    z = (2.0 * ones - len(residuals)) / math.sqrt(len(residuals))
    z *= np.sign(z.sum()) or 1
    order = np.argsort(-z, kind="stable")
    sizes = np.arange(1, len(z) + 1)
    prices = np.log([float(math.comb(len(z), size)) for size in sizes])
    kept = int((np.cumsum(z[order]).clip(0) ** 2 / (2 * sizes) - prices).argmax()) + 1
    return Lens(view, mix, Weight(sum(1 << int(bit) for bit in order[:kept])))
