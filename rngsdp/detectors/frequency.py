"""Bits, bytes and pairs of bytes that come too often or too seldom. Gaussian replacement is blind to these."""

from functools import partial

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.views import View, likely_views
from rngsdp.detectors.schedule import KIB, MIB, Job, ladder, plan
from rngsdp.detectors.searches.histograms import byte_lead
from rngsdp.detectors.searches.leads import strongest
from rngsdp.detectors.searches.windows import window_spectrum
from rngsdp.detectors.searching import SearchingDetector
from rngsdp.detectors.witnesses.census import CensusWitness


class Frequency(SearchingDetector):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.census = CensusWitness()

    def opening(self) -> list[Witness]:
        return [self.census]

    def schedule(self) -> list[Job]:
        sizes = ladder(32 * KIB, 8 * MIB, 4)
        views = [View(2), View(2, 1), *(view for view in likely_views(self.layout) if view.width > 2)]
        return plan(partial(window_spectrum, bits=16, words=1, top=True), views, sizes)

    def learn(self, block: Block) -> list[Witness]:
        """The census has counted the block's bytes in scoring it."""
        view = likely_views(self.layout)[0]
        mix = Xor.of_words([0], view.bits)
        self.leads.append(strongest(byte_lead(counts, view, mix) for counts in self.windows.add(self.census.counts)))
        return super().learn(block)
