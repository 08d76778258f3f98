"""Values that come again too often or too seldom."""

import numpy as np

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.views import aligned_views, likely_views
from rngsdp.detectors.searches.matches import count_matches, favourite_gap, match_lead
from rngsdp.detectors.searching import KIB, LATE, MIB, Job, Lead, SearchingDetector, Windows, plan
from rngsdp.detectors.witnesses.birthday import BirthdayWitness
from rngsdp.detectors.witnesses.echo import EchoWitness

LAGS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64])
"""In bytes. The lag of one word is watched on every byte, and the others on SAMPLED bytes of each block."""
SAMPLED = 512 * KIB


class Repeat(SearchingDetector):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.windows = Windows()

    def opening(self) -> list[Witness]:
        return [EchoWitness(), *(BirthdayWitness(offset) for offset in range(1 if self.layout.filler else 4))]

    def schedule(self) -> list[Job]:
        views = aligned_views(self.layout, (2, 4))
        return plan(favourite_gap, views, [8 * KIB, 64 * KIB, MIB // 2], self.layout, again=LATE)

    def watch(self, block: Block) -> list[Lead]:
        words = [view.width for view in likely_views(self.layout)]
        counts = np.array([count_matches(block, lag, block.stop if lag in words else SAMPLED) for lag in LAGS.tolist()])
        leads = [match_lead(window, LAGS, self.layout) for window in self.windows.add(counts)]
        return [max(leads, key=lambda lead: lead.score)]
