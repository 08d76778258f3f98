"""Periodic lines, drift, and correlation at any lag."""

from functools import partial

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.views import View, likely_views, other_views
from rngsdp.detectors.schedule import KIB, LATE, MIB, Job, plan
from rngsdp.detectors.searches.fourier import lines_and_lags, slow_lines
from rngsdp.detectors.searches.leads import Lead, strongest
from rngsdp.detectors.searches.weights import weight_lead, weight_products
from rngsdp.detectors.searching import SearchingDetector


class Spectrum(SearchingDetector):
    def schedule(self) -> list[Job]:
        layout, likely = self.layout, likely_views(self.layout)
        jobs = plan(partial(lines_and_lags, lane_lags=True), likely[:1], [4 * KIB, 32 * KIB])
        jobs += plan(lines_and_lags, likely[:1], [256 * KIB], again=LATE)
        jobs += plan(lines_and_lags, other_views(layout, (1,)), [256 * KIB], wait=8)
        jobs += plan(lines_and_lags, likely[-1:], [2 * MIB])
        jobs += plan(slow_lines, likely[:1], [8 * MIB])
        return jobs + plan(partial(lines_and_lags, lanes=False), [View(4), View(8)], [2 * MIB])

    def watched(self, block: Block) -> int:
        return len(block.fresh)

    def watch(self, block: Block) -> Lead | None:
        return strongest(weight_lead(totals, block) for totals in self.windows.add(weight_products(block)))
