"""Words that differ from earlier ones in a telltale way, as the outputs of a hashed counter do."""

from functools import partial

import numpy as np

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.views import likely_views, offset_views, other_views
from rngsdp.detectors.schedule import KIB, LATE, MIB, Job, allowance, ladder, plan
from rngsdp.detectors.searches.differences import block_differences, residuals_of, word_differences
from rngsdp.detectors.searches.histograms import byte_lead, count_bytes
from rngsdp.detectors.searches.leads import Lead, strongest
from rngsdp.detectors.searches.periodic_bits import single_lanes, unshifted_bits
from rngsdp.detectors.searching import SearchingDetector


class Difference(SearchingDetector):
    def schedule(self) -> list[Job]:
        layout, likely = self.layout, likely_views(self.layout)
        near = partial(word_differences, lags=(1, 2, 4), orders=3)
        far = partial(word_differences, lags=(3, 5, 6, 7, *ladder(8, 4096)), orders=1)
        jobs = plan(near, likely, [640, 5 * KIB, 80 * KIB], again=LATE) + plan(near, other_views(layout), [20 * KIB])
        jobs += plan(partial(word_differences, lags=(1, 2), orders=3), likely[:1], [MIB], again=LATE, wait=2)
        jobs += plan(far, likely, [5 * KIB, 80 * KIB])
        blocks = partial(block_differences, lags=ladder(1, 256))
        jobs += plan(blocks, likely[:1], ladder(10 * KIB, 640 * KIB, 4), again=LATE)
        jobs += plan(single_lanes, [view for view in likely[:1] if view.width > 1], [256 * KIB, 4 * MIB])
        nearby, distant = (partial(unshifted_bits, lags=lags) for lags in (63, 2047))
        jobs += plan(nearby, likely + other_views(layout, (4, 8)), [640, 1280, 5 * KIB], again=8 * MIB)
        jobs += plan(nearby, offset_views(layout, (4, 8)), [5 * KIB])
        jobs += plan(distant, other_views(layout, (4, 8)) + offset_views(layout, (4,)), [24 * KIB], wait=2)
        return jobs + plan(distant, likely, [24 * KIB, 192 * KIB])

    def watched(self, block: Block) -> int:
        return allowance(block) if block.stop > 64 * KIB else 0

    def watch(self, block: Block) -> Lead | None:
        """Each word against the one before it, where a single sticky bit needs more data than a search can take."""
        view = likely_views(self.layout)[0]
        mix = Xor.of_words([0, 1], view.bits)
        counts = count_bytes(residuals_of(block.tail(allowance(block)), view, mix).view(np.uint8))
        return strongest(byte_lead(window, view, mix) for window in self.windows.add(counts))
