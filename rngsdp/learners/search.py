"""A search is one way of looking at one view, at any of an endless series of levels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from numpy.typing import NDArray

from rngsdp.learners.leads import Lead, strongest
from rngsdp.proof.block import ALIGNMENT, HISTORY, Block
from rngsdp.proof.lenses.views import View

Counts = NDArray[Any]
"""Whole numbers."""


def doubled(size: float, times: int = 0) -> int:
    """Bytes of a sample that has been doubled so many `times`, up to all that a block remembers."""
    return min(-int(-size * 2 ** min(times, 32) // ALIGNMENT) * ALIGNMENT, HISTORY)


@dataclass(eq=False)
class Search(ABC):
    """Each level takes about twice the work of the one below, or more, and finds all that it would have found.

    A search that can grow no further repeats its highest level on newer data.
    """

    view: View
    odds: float
    """Against its finding something, compared with its learner's other searches at the same cost."""

    solves: ClassVar[bool] = False
    """It solves for an exact relation. Then the whole sample must obey it, and a near miss means nothing."""

    @abstractmethod
    def size(self, level: int) -> int:
        """Bytes of sample that it needs."""

    @abstractmethod
    def work(self, level: int, size: int) -> float:
        """The cost of `run` on `size` bytes. Its constants were fitted to the time that its kernels take."""

    @abstractmethod
    def run(self, sample: Block, level: int) -> Lead | None: ...

    def sample(self, block: Block, level: int) -> Block:
        return block.tail(self.size(level))


@dataclass(eq=False)
class CountingSearch(Search):
    """Adds up a table over all of its runs, so a faint lead in it is counted on more and more data."""

    total: Counts | int = field(default=0, init=False, repr=False)
    counted: int = field(default=0, init=False)
    """Bytes in the total."""
    counted_until: int = field(default=0, init=False)

    @abstractmethod
    def count(self, sample: Block) -> Counts:
        """The table for the fresh bytes."""

    @abstractmethod
    def lead(self, counts: Counts, sample: Block) -> Lead | None:
        """The best lead in a table. The caller may keep `counts`, so it is left as it is."""

    def sample(self, block: Block, level: int) -> Block:
        return block.since(max(self.counted_until, block.stop - self.size(level)))

    def run(self, sample: Block, level: int) -> Lead | None:
        counts = self.count(sample)
        self.total, self.counted_until = counts + self.total, sample.stop
        self.counted += len(sample.fresh)
        # A fault that began late is lost in the total, unless the new counts are a good part of it.
        tables = [self.total] if 4 * len(sample.fresh) > self.counted else [self.total, counts]
        return strongest(self.lead(table, sample) for table in tables)
