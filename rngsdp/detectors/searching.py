"""What the searching detectors share: when a search runs, on how much data, and what becomes of its lead."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import Detector, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.lenses.views import View, likely_views, misread_views
from rngsdp.detectors.witnesses.table import TableWitness

KIB, MIB = 1 << 10, 1 << 20
PROMISING = 3.0
"""The least score that is worth a stake. Noise reaches it about once in a hundred searches."""
MOST_PROPOSALS = 3
"""For one detector after one block."""
REVISIT = 1.8
"""A search that repeats does so each time the stream has grown this much: before it doubles after any late fault."""
LATE = 112 * MIB
"""Where costly searches begin to repeat."""
THOROUGH = 32 * MIB
"""Running totals that cannot afford every byte take them all up to here, and a sixteenth after."""


@dataclass(frozen=True)
class Lead:
    score: float
    """Nats that it won on the data searched, less the log of how many alternatives were tried."""
    train: Callable[[], Witness]
    likely: bool = True
    """Found in the words as they are most likely meant, where its description will make most sense."""


def table_lead(score: float, lens: Callable[[], Lens], sample: Block, solved: bool = False) -> Lead:
    """Nothing is built unless the lead is followed."""

    def train() -> Witness:
        built = lens()
        return TableWitness.trained(built, built.counts(sample), solved)

    return Lead(score, train)


def counted_lead(score: float, lens: Callable[[], Lens], counts: NDArray[np.int64]) -> Lead:
    return Lead(score, lambda: TableWitness.trained(lens(), np.atleast_2d(counts)))


def strongest(leads: Iterable[Lead | None]) -> Lead | None:
    return max(filter(None, leads), key=lambda lead: lead.score, default=None)


def bias_nats(ones: float, trials: float) -> float:
    """The log likelihood ratio of a coin's observed bias against fairness."""
    return sum(count * math.log(2 * count / trials) for count in (ones, trials - ones) if count > 0)


Search = Callable[[Block, View], Lead | None]


@dataclass
class Job:
    search: Search
    view: View
    size: int
    due: float
    """The stream position from which it may run."""
    again: float = math.inf
    """The position from which it repeats."""

    def run(self, block: Block) -> Lead | None:
        lead = self.search(block.tail(self.size), self.view)
        return lead and replace(lead, likely=self.view in likely_views(block.layout))


def ladder(first: int, last: int, step: int = 2) -> list[int]:
    return [first * step**rung for rung in range(32) if first * step**rung <= last]


def plan(
    search: Search, views: Iterable[View], sizes: Sequence[int], again: float = math.inf, wait: int = 1
) -> list[Job]:
    """Run `search` on the latest `size` bytes once there are `wait` times as many; repeat the last from `again`."""
    return [
        Job(search, view, size, size * wait, again if size == sizes[-1] else math.inf)
        for view in views
        for size in sizes
    ]


def plan_misread(search: Search, layout: Layout, size: int) -> list[Job]:
    """A costly search, once on each misread view. Words that are both swapped and offset are least likely, and wait."""
    return [
        Job(search, view, size, 3 * MIB // 2 if view.swapped and view.offset else size * (1 + bool(view.offset)))
        for view in misread_views(layout)
    ]


def allowance(block: Block) -> int:
    return len(block.fresh) // (1 if block.stop <= THOROUGH else 16)


class Windows:
    """Totals of counts over the whole stream and over the last four blocks, which a late fault soon fills."""

    def __init__(self) -> None:
        self.recent: deque[NDArray[np.int64]] = deque(maxlen=4)
        self.total: NDArray[np.int64] | int = 0

    def add(self, counts: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        self.recent.append(counts)
        self.total = total = self.total + counts
        return [total, np.sum(self.recent, axis=0)]


class SearchingDetector(Detector):
    """Runs its jobs when they fall due. Budgets are sizes and positions, so the same bytes get the same work."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.jobs = self.schedule()
        self.best_score = -math.inf
        self.seen_until = 0
        self.leads: list[Lead | None] = []

    def schedule(self) -> list[Job]:
        return []

    def watched(self, block: Block) -> int:
        """How many of the block's last bytes go into running totals."""
        return 0

    def watch(self, block: Block) -> Lead | None:
        """Add those bytes to the totals, and give the best lead in them."""
        raise NotImplementedError

    def studies(self, block: Block) -> list[Callable[[], None]]:
        due = [job for job in self.jobs if job.due <= block.stop and job.size <= len(block.data)]
        for job in due:
            job.due = max(job.again, REVISIT * block.stop)
        self.jobs = [job for job in self.jobs if job.due < math.inf]
        if looked := max([self.watched(block), *(job.size for job in due)]):
            self.bytes_seen += min(looked, block.stop - self.seen_until)
            self.seen_until = block.stop
        searches = [partial(job.run, block) for job in due]
        searches += [partial(self.watch, block)] if self.watched(block) else []
        self.leads = [None] * len(searches)

        def study(index: int) -> None:
            self.leads[index] = searches[index]()

        return [partial(study, index) for index in range(len(searches))]

    def learn(self, block: Block) -> list[Witness]:
        leads = sorted(
            filter(None, self.leads), key=lambda lead: (lead.score < PROMISING, not lead.likely, -lead.score)
        )
        self.leads = []
        proposals = [lead.train() for lead in leads[:MOST_PROPOSALS] if lead.score >= PROMISING]
        # Training on a large sample is costly, and by then a record among hopeless leads means nothing.
        if leads and leads[0].score > self.best_score and (proposals or block.stop <= MIB or not self.best):
            self.best_score = leads[0].score
            self.best = proposals[0] if proposals else leads[0].train()
        return proposals
