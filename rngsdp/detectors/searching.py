"""What the searching detectors share: running the jobs that are due, and following the best leads."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import Detector, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.schedule import MIB, REVISIT, Job
from rngsdp.detectors.searches.leads import PROMISING, Lead

MOST_PROPOSALS = 3
"""For one detector after one block."""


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
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.jobs = self.schedule()
        self.windows = Windows()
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
