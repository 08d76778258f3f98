"""Values that come again too often or too seldom."""

import numpy as np

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.views import View, likely_views
from rngsdp.detectors.schedule import KIB, LATE, MIB, Job, allowance, ladder, plan
from rngsdp.detectors.searches.leads import Lead, strongest
from rngsdp.detectors.searches.matches import count_matches, favourites, match_lead
from rngsdp.detectors.searching import SearchingDetector
from rngsdp.detectors.witnesses.birthday import BirthdayWitness
from rngsdp.detectors.witnesses.echo import EchoWitness

PLACES = [(lag, 0) for lag in (1, 2, 3, 4, 8, 12, 16, 32, 64)] + [(4, offset) for offset in (1, 2, 3)]
"""Lags and word offsets, in bytes. The lag of one word is watched on every byte, and the others on a share."""


class Repeat(SearchingDetector):
    def opening(self) -> list[Witness]:
        return [EchoWitness(), *(BirthdayWitness(offset) for offset in range(1 if self.layout.filler else 4))]

    def schedule(self) -> list[Job]:
        jobs = plan(favourites, [View(4)], ladder(8 * KIB, 512 * KIB, 4), again=LATE)
        return jobs + plan(favourites, [View(4)], [2 * MIB]) + plan(favourites, [View(2)], [8 * KIB, 64 * KIB])

    def watched(self, block: Block) -> int:
        return len(block.fresh)

    def watch(self, block: Block) -> Lead | None:
        favoured, share = (likely_views(self.layout)[0].width, 0), allowance(block)
        counts = np.array(
            [count_matches(block, *place, block.stop if place == favoured else share) for place in PLACES]
        )
        return strongest(match_lead(window, np.array(PLACES), self.layout) for window in self.windows.add(counts))
