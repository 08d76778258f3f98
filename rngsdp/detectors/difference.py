"""Words that differ from earlier ones in a telltale way, as the outputs of a hashed counter do."""

from functools import partial

from rngsdp.detectors.lenses.views import aligned_views, all_views, likely_views
from rngsdp.detectors.searches.differences import block_differences, word_differences
from rngsdp.detectors.searches.noisy import unshifted_bits
from rngsdp.detectors.searching import KIB, LATE, MIB, Job, SearchingDetector, ladder, plan


class Difference(SearchingDetector):
    def schedule(self) -> list[Job]:
        layout = self.layout
        likely, wide = likely_views(layout), all_views(layout, (4, 8))
        near = partial(word_differences, lags=(1, 2, 4), orders=3)
        far = partial(word_differences, lags=(3, 5, 6, 7, *ladder(8, 4096)), orders=1)
        jobs = plan(near, likely, [640, 2560, 20 * KIB, 160 * KIB], layout, again=LATE)
        jobs += plan(
            near, [view for view in aligned_views(layout, swaps=True) if view not in likely], [20 * KIB], layout
        )
        jobs += plan(partial(word_differences, lags=(1, 2), orders=3), likely, [2 * MIB], layout)
        jobs += plan(far, likely, [5 * KIB, 80 * KIB], layout)
        jobs += plan(
            partial(block_differences, lags=ladder(1, 256)), likely[:1], [10 * KIB, 80 * KIB, 640 * KIB], layout
        )
        jobs += plan(partial(unshifted_bits, lags=63), wide, [512, 1024, 6 * KIB], layout, again=MIB, wait=2)
        return jobs + plan(partial(unshifted_bits, lags=2047), likely, [24 * KIB, 192 * KIB], layout, again=LATE)
