"""A word against rotations of a few earlier ones. Such a relation holds alike at every bit, so all bits are pooled."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rngsdp.learners.leads import Lead, table_lead
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.xor_counts import most_biased, most_biased_work
from rngsdp.learners.views import views_with_odds
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import Lens
from rngsdp.proof.lenses.mixes import Xor
from rngsdp.proof.lenses.readouts import Weight

MOST_BITS = 1 << 28
"""In all the rows of one run: 32 MiB."""


@dataclass(eq=False)
class Rotations(Search):
    """Each word is first XORed with its own rotation by 1. That turns a sum into nearly the XOR of its terms.

    Levels take turns to double the bits that are sampled, and the candidates by a longer span.
    """

    terms: int
    span: int
    samples: int

    def _shape(self, level: int) -> tuple[int, int]:
        """The span, and the bits sampled."""
        level = min(level, max((MOST_BITS // (self.span * self.view.bits * self.samples)).bit_length(), 0))
        return round(self.span * 2 ** (level // 2 / self.terms)), self.samples << (level + 1) // 2

    def size(self, level: int) -> int:
        span, samples = self._shape(level)
        return doubled(samples / 8 + span * self.view.width)

    def work(self, level: int, size: int) -> float:
        span, samples = self._shape(level)
        return 100 + 4 * self.view.bits + most_biased_work(1, span * self.view.bits, self.terms, samples)

    def run(self, sample: Block, level: int) -> Lead:
        view, (span, samples) = self.view, self._shape(level)
        words, length = view.words(sample), samples // view.bits
        mixes = (Xor(self._taps(0, rotation)) for rotation in range(view.bits))
        rotated = np.array([mix.apply(lambda _: words, view.bits) for mix in mixes])
        rows = np.concatenate([rotated[:, span - lag :][:, :length] for lag in range(1, span + 1)]).view(np.uint64)
        score, _, others = most_biased(rotated[:1, span:][:, :length].copy().view(np.uint64), rows, self.terms)
        taps = self._taps(0, 0) + sum((self._taps(*divmod(row + view.bits, view.bits)) for row in others), ())
        # The pairs of the newest word have one dependency, so bit 0 is left out.
        return table_lead(score, partial(Lens, view, Xor(taps), Weight(view.ones - 1)), sample)

    def _taps(self, lag: int, rotation: int) -> tuple[tuple[int, int, int], ...]:
        return tuple((lag, (rotation + more) % self.view.bits, self.view.ones) for more in (0, 1))


def searches(layout: Layout) -> Iterator[Search]:
    for view, odds in () if layout.filler else views_with_odds(layout, (2, 4, 8), swaps=False, offsets=False):
        yield Rotations(view, odds**2, terms=2, span=2048 // view.bits, samples=512)
        yield Rotations(view, 2 * odds**2, terms=3, span=max(3, 160 // view.bits), samples=1 << 14)
