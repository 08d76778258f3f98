"""Whole values that come again: one that keeps coming, or many at the same distance, however long."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel
from rngsdp.learners.leads import Lead, counted_lead, excess_nats, strongest
from rngsdp.learners.search import Search, doubled
from rngsdp.learners.searches.matches import equality_lens
from rngsdp.learners.watching import Watcher
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.lenses.lens import plain_lens
from rngsdp.proof.lenses.readouts import Range
from rngsdp.proof.lenses.views import View

Repeats = NDArray[np.int64]
"""A row for each word that equals an earlier one: its index, its value and the distance back."""
WORDS = View(4)
SLOT_BITS = 16
"""The table of recent values fits in a core's own cache."""
KEPT = 64
"""The newest repeats that are remembered."""


@kernel
def _recent_repeats(words: NDArray[np.uint32], first: int, slots: NDArray[np.uint64], found: Repeats) -> int:
    """Counts the words whose value is still in its slot, and writes them round and round `found`.

    A slot holds a value, and above it the low 32 bits of its index plus 1.
    """
    count, half = 0, np.uint64(32)
    for i in range(len(words)):
        value, tag = np.uint64(words[i]), np.uint64(first + i + 1) << half
        slot = np.uint64(np.uint32(words[i] * np.uint32(0x9E3779B1))) >> np.uint64(32 - SLOT_BITS)
        known = slots[slot]
        slots[slot] = tag | value
        if np.uint32(known) == words[i] and known:
            row = found[count % len(found)]
            row[0], row[1], row[2] = first + i, value, (tag - (known >> half << half)) >> half
            count += 1
    return count


class RecentRepeats(Watcher):
    """Looks up every 32-bit word among about the last 2^16."""

    def __init__(self) -> None:
        super().__init__()
        self.slots = np.zeros(1 << SLOT_BITS, np.uint64)
        self.repeats: Repeats = np.zeros((0, 3), np.int64)

    def watch(self, block: Block) -> Lead | None:
        found = np.zeros((KEPT, 3), np.int64)
        count = _recent_repeats(WORDS.fresh_words(block), WORDS.index_from(block.start), self.slots, found)
        if not count:
            return None
        self.repeats = np.concatenate([self.repeats, np.roll(found[:count], -count, axis=0)])[-KEPT:]
        return repeat_lead(self.repeats, WORDS, WORDS.index_until(block.stop), 1 << SLOT_BITS)


@dataclass(eq=False)
class DistantRepeats(Search):
    """Sorts a sample, which finds every repeat in it."""

    def size(self, level: int) -> int:
        return doubled(8 << 10, level)

    def work(self, level: int, size: int) -> float:
        return 60 + size / self.view.width * (0.007 if self.view.width == 4 else 0.012)

    def run(self, sample: Block, level: int) -> Lead | None:
        words = self.view.wide(sample)
        tagged = np.sort(words << 32 | np.arange(len(words), dtype=np.uint64))
        again = np.flatnonzero(np.diff(tagged >> 32) == 0)
        later, earlier = tagged[again + 1], tagged[again]
        repeats = np.stack([later & 0xFFFFFFFF, later >> 32, later - earlier], axis=1).astype(np.int64)
        return repeat_lead(repeats, self.view, len(words), len(words)) if len(again) else None


def searches(layout: Layout) -> Iterator[Search]:
    yield from (DistantRepeats(WORDS, 1), DistantRepeats(View(2), 8))


def repeat_lead(repeats: Repeats, view: View, stop: int, lags: int) -> Lead | None:
    """The commonest value and the commonest of about `lags` distances, each from its first repeat to word `stop`."""
    leads = []
    for column, choices in ((1, 2**view.bits), (2, lags)):
        distinct, times = np.unique(repeats[:, column], return_counts=True)
        commonest = int(distinct[times.argmax()])
        own = repeats[repeats[:, column] == commonest]
        if column == 1:  # The first copy of a value is no repeat.
            hits, words = len(own) + 1, stop - int((own[:, 0] - own[:, 2]).min())
            lens = partial(plain_lens, view, Range(0, view.bits, commonest, 1))
        else:
            hits, words = len(own), stop - int(own[:, 0].min()) + commonest
            lens = partial(equality_lens, view, commonest)
        if len(own) > 1:
            nats = excess_nats(hits, words / 2**view.bits)
            leads.append(counted_lead(nats - math.log(choices) - 4, lens, np.array([words - hits, hits])))
    return strongest(leads)
