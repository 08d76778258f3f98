"""What the searching detectors share: when a search runs, on how much data, and what becomes of its lead."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import Detector, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.lenses.views import View, likely_views
from rngsdp.detectors.witnesses.table import TableWitness

KIB, MIB = 1 << 10, 1 << 20
PROMISING = 3.0
"""The least score that is worth a stake. Noise reaches it about once in a hundred searches."""
MOST_PROPOSALS = 3
"""For one detector after one block."""
REVISIT = 1.7
"""A search that repeats does so each time the stream has grown this much: before it doubles after any late fault."""
LATE = 64 * MIB
"""Where costly searches begin to repeat."""


@dataclass(frozen=True)
class Lead:
    score: float
    """Nats that it won on the data searched, less the log of how many alternatives were tried."""
    train: Callable[[], Witness]


def table_lead(score: float, lens: Callable[[], Lens], sample: Block) -> Lead:
    """Nothing is built unless the lead is followed."""

    def train() -> Witness:
        built = lens()
        return TableWitness.trained(built, built.counts(sample))

    return Lead(score, train)


def counted_lead(score: float, lens: Callable[[], Lens], counts: NDArray[np.int64]) -> Lead:
    return Lead(score, lambda: TableWitness.trained(lens(), np.atleast_2d(counts)))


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


def ladder(first: int, last: int, step: int = 2) -> list[int]:
    return [first * step**rung for rung in range(32) if first * step**rung <= last]


def plan(
    search: Search, views: Iterable[View], sizes: Sequence[int], layout: Layout, again: float = math.inf, wait: int = 4
) -> list[Job]:
    """Run `search` on the latest `size` bytes as soon as there are that many, and repeat the largest from `again`.

    Views that start inside a word are least likely to be right: they wait for `wait` times the data, skip every
    other size, and do not repeat.
    """
    jobs = []
    for view in views:
        if view.offset:
            jobs += [Job(search, view, size, size * wait) for size in sizes[::-2]]
        else:
            repeats = again if view in likely_views(layout) else max(again, LATE)
            jobs += [Job(search, view, size, size, repeats if size == sizes[-1] else math.inf) for size in sizes]
    return jobs


class Windows:
    """Totals of counts over the last block, the last four, and all: a late fault soon fills one of them."""

    def __init__(self) -> None:
        self.recent: deque[NDArray[np.int64]] = deque(maxlen=4)
        self.total: NDArray[np.int64] | int = 0

    def add(self, counts: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        self.recent.append(counts)
        self.total = total = self.total + counts
        return [total, np.sum(self.recent, axis=0), counts]


class SearchingDetector(Detector):
    """Runs its jobs when they fall due. Budgets are sizes and positions, so the same bytes get the same work."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.jobs = self.schedule()
        self.best_score = -math.inf
        self.seen_until = 0

    def schedule(self) -> list[Job]:
        return []

    def watch(self, block: Block) -> list[Lead]:
        """Leads from running totals, for a detector that is cheap enough to read every byte."""
        return []

    def learn(self, block: Block) -> list[Witness]:
        due = [job for job in self.jobs if job.due <= block.stop and job.size <= len(block.data)]
        found = [job.search(block.tail(job.size), job.view) for job in due]
        for job in due:
            job.due = max(job.again, REVISIT * block.stop)
        if due:
            self.bytes_seen += min(max(job.size for job in due), block.stop - self.seen_until)
            self.seen_until = block.stop
            self.jobs = [job for job in self.jobs if job.due < math.inf]
        return self._follow(self.watch(block) + [lead for lead in found if lead])

    def _follow(self, leads: list[Lead]) -> list[Witness]:
        leads = sorted(leads, key=lambda lead: -lead.score)
        proposals = [lead.train() for lead in leads[:MOST_PROPOSALS] if lead.score >= PROMISING]
        if leads and leads[0].score > self.best_score:
            self.best_score = leads[0].score
            self.best = proposals[0] if proposals else leads[0].train()
        return proposals
