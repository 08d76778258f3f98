"""XOR relations between bits, exact or noisy."""

from functools import partial

from rngsdp.detectors.lenses.views import View, aligned_views, all_views, likely_views
from rngsdp.detectors.searches.linear import lane_recurrence, window_dependency
from rngsdp.detectors.searches.noisy import bit_tuples, carry_clusters, shifted_copies
from rngsdp.detectors.searches.windows import window_spectrum
from rngsdp.detectors.searching import KIB, LATE, MIB, Job, SearchingDetector, ladder, plan


class Parity(SearchingDetector):
    def schedule(self) -> list[Job]:
        return self._exact() + self._noisy()

    def _exact(self) -> list[Job]:
        """Bit lanes do not care about byte order or where a word starts, so aligned views cover every stream."""
        layout, jobs = self.layout, []
        for view in aligned_views(layout):
            lengths = [length * view.width for length in ladder(96, 96 * KIB)]
            jobs += plan(lane_recurrence, [view], [size for size in lengths[:5] if size >= 256], layout, again=MIB)
            jobs += plan(partial(lane_recurrence, every=8), [view], lengths[5:-1], layout, again=LATE)
            jobs += plan(window_dependency, [view], [size for size in lengths[1:4] if size >= 256], layout, again=LATE)
            jobs += plan(partial(window_dependency, low_bits=4), [view], lengths[1:4:2], layout)
        return jobs + plan(partial(lane_recurrence, every=64), likely_views(layout), [768 * KIB], layout)

    def _noisy(self) -> list[Job]:
        layout = self.layout
        widest = likely_views(layout)[-1:] if layout.filler else [View(8)]
        likely, orders = likely_views(layout), [View(4), View(4, swapped=True)]
        jobs = plan(partial(bit_tuples, span=5, terms=1), widest, ladder(1280, 80 * KIB, 4), layout)
        jobs += plan(partial(bit_tuples, span=2, terms=1), widest, [512 * KIB, 4 * MIB], layout, again=LATE)
        jobs += plan(partial(bit_tuples, span=3, terms=2), widest, [5 * KIB], layout, again=LATE)
        for paired in (False, True):
            triples = partial(shifted_copies, reach=256, terms=2, paired=paired)
            jobs += plan(triples, orders, [640, 10 * KIB], layout)
        jobs += plan(partial(shifted_copies, reach=128, terms=3, paired=True), orders, [2560], layout, again=LATE)
        jobs += plan(carry_clusters, all_views(layout, (4,)), [2560], layout, again=LATE)
        low = all_views(layout, (4, 8), swaps=False) + [view for view in likely if view.width < 4]
        nibbles = partial(window_spectrum, bits=4, words=4)
        jobs += plan(nibbles, low, [16 * KIB, 128 * KIB, 2 * MIB], layout, again=LATE, wait=1)
        jobs += plan(partial(window_spectrum, bits=4, words=5), likely, [768 * KIB, 8 * MIB], layout)
        for bits, words, top in ((4, 4, True), (2, 8, False), (1, 16, False), (8, 2, False), (8, 2, True)):
            search = partial(window_spectrum, bits=bits, words=words, top=top)
            jobs += plan(search, likely, [32 * KIB, 512 * KIB, 8 * MIB], layout)
        return jobs
