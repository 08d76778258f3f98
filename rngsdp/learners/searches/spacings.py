"""Birthday spacings: sorted windows of words whose distances to their neighbours come more than once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rngsdp.learners.leads import Lead, excess_nats
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.views import views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.witnesses.spacing import MOST_REMEMBERED, SpacingWitness, WindowShape

SPARE_BITS = 8
"""Windows have this many bits beyond twice the log of their number. Then one distance in 1,024 repeats by chance."""


@dataclass(eq=False)
class Spacings(Search):
    """On the lowest `field` bits of each word."""

    field: int
    solves = True

    def size(self, level: int) -> int:
        return doubled(min(1 << 15 + 2 * level, MOST_REMEMBERED) * self.view.width)

    def work(self, level: int, size: int) -> float:
        return 100 + size / self.view.width / 85

    def run(self, sample: Block, level: int) -> Lead | None:
        view, count = self.view, len(sample.data) // self.view.width
        bits = 2 * round(math.log2(count)) + SPARE_BITS
        field = min(self.field, bits, 64 // -(-bits // self.field))
        shape = WindowShape(view, view.filler(sample.layout), field, min(bits, 64 // field * field))
        values = shape.values(sample, view.index_from(sample.origin), view.index_until(sample.stop))
        values.sort()
        gaps = np.diff(values)
        gaps.sort()
        again = int(np.count_nonzero(gaps[1:] == gaps[:-1]))
        score = excess_nats(again, len(values) ** 3 / 2 ** (shape.bits + 2)) - 4
        return Lead(score, partial(SpacingWitness, shape, count)) if score > 0 else None


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in views_with_odds(layout, (2, 4), swaps=False, offsets=False):
        bits = view.bits - view.filler(layout)
        yield Spacings(view, odds**2, bits)
        if bits > 4:  # The low bits of a power-of-two modulus form a small state of their own.
            yield Spacings(view, 8 * odds**2, 4)
