"""Bits, bytes and pairs of bytes that come too often or too seldom. Gaussian replacement is blind to these."""

from functools import partial

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.views import View, likely_views
from rngsdp.detectors.searches.histograms import byte_lead
from rngsdp.detectors.searches.windows import window_spectrum
from rngsdp.detectors.searching import KIB, LATE, MIB, Job, Lead, SearchingDetector, Windows, ladder, plan
from rngsdp.detectors.witnesses.census import CensusWitness


class Frequency(SearchingDetector):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.census = CensusWitness()
        self.windows = Windows()

    def opening(self) -> list[Witness]:
        return [self.census]

    def schedule(self) -> list[Job]:
        sizes = ladder(32 * KIB, 8 * MIB, 4)
        halves = [View(2), View(2, 1)]
        tops = [view for view in likely_views(self.layout) if view.width > 2]
        pairs = partial(window_spectrum, bits=16, words=1, top=True)
        return plan(pairs, halves + tops, sizes, self.layout, again=LATE, wait=1)

    def watch(self, block: Block) -> list[Lead]:
        view = likely_views(self.layout)[0]
        leads = [
            byte_lead(counts, view, Xor.of_words([0], view.bits)) for counts in self.windows.add(self.census.counts)
        ]
        return [max(leads, key=lambda lead: lead.score)]
