"""Periodic lines, drift, and correlation at any lag."""

from functools import partial

from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.views import View, aligned_views, likely_views
from rngsdp.detectors.searches.fourier import lines_and_lags
from rngsdp.detectors.searches.weights import weight_lead, weight_products
from rngsdp.detectors.searching import KIB, LATE, MIB, Job, Lead, SearchingDetector, Windows, plan


class Spectrum(SearchingDetector):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.windows = Windows()

    def schedule(self) -> list[Job]:
        layout = self.layout
        likely = likely_views(layout)
        views = likely if layout.filler else list(dict.fromkeys([*likely[:1], View(1)]))
        jobs = plan(partial(lines_and_lags, lane_lags=True), likely[:1], [4 * KIB, 64 * KIB], layout)
        jobs += plan(lines_and_lags, views, [512 * KIB], layout, again=LATE)
        jobs += plan(lines_and_lags, likely[-1:], [4 * MIB], layout)
        return jobs + plan(partial(lines_and_lags, lanes=False), aligned_views(layout, (4, 8)), [2 * MIB], layout)

    def watch(self, block: Block) -> list[Lead]:
        self.bytes_seen = block.stop
        leads = [weight_lead(totals, block) for totals in self.windows.add(weight_products(block))]
        return [max(leads, key=lambda lead: lead.score)]
