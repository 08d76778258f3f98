"""XOR relations between bits, exact or noisy."""

from functools import partial
from math import inf

from rngsdp.detectors.lenses.views import View, likely_views, offset_views, other_views
from rngsdp.detectors.schedule import KIB, LATE, MIB, Job, ladder, plan, plan_misread
from rngsdp.detectors.searches.linear import lane_recurrence, window_dependency
from rngsdp.detectors.searches.noisy import bit_tuples, carry_clusters, top_carries
from rngsdp.detectors.searches.shifts import one_shift, two_shifts
from rngsdp.detectors.searches.windows import window_spectrum
from rngsdp.detectors.searching import SearchingDetector

FIELDS = ((4, 4, True), (2, 8, False), (1, 16, False), (8, 2, False), (8, 2, True))
"""Windows besides that of the low four bits: bits in the field, words, and whether it is the top of the word."""


class Parity(SearchingDetector):
    def schedule(self) -> list[Job]:
        return self._exact() + self._few_bits() + self._carries() + self._windows()

    def _exact(self) -> list[Job]:
        """A bit lane is the same in either byte order and wherever a word starts, so plain views cover every stream."""
        likely, jobs = likely_views(self.layout), []
        lowest_bit = partial(lane_recurrence, every=64)
        for view in likely + other_views(self.layout, swaps=False):
            sizes = [words * view.width for words in ladder(96, 48 * KIB)]
            short = [size for size in sizes[:5] if size >= 256]
            jobs += plan(lane_recurrence, [view], short, again=4 * MIB if view in likely else inf)
            jobs += plan(partial(lane_recurrence, every=8), [view], sizes[5:8])
            jobs += plan(lowest_bit, [view], sizes[8:], LATE) if view in likely else plan(lowest_bit, [view], sizes[9:])
            jobs += plan(window_dependency, [view], short[:-1])
            jobs += plan(partial(window_dependency, low_bits=4), [view], sizes[1:4:2])
        for block, size in ((16, 5 * KIB), (64, 80 * KIB)):  # windows of two blocks, as a cipher makes them
            jobs += plan(partial(window_dependency, period=block // likely[-1].width), likely[-1:], [size])
        for view in likely:
            jobs += plan(window_dependency, [view], [768 * view.width], again=LATE, wait=1024)
            jobs += plan(lowest_bit, [view], [96 * KIB * view.width], wait=4)
        return jobs

    def _few_bits(self) -> list[Job]:
        view = likely_views(self.layout)[-1]
        view = view if view.width >= 4 or self.layout.filler else View(4)
        jobs = plan(partial(bit_tuples, span=40 // max(view.width, 4), terms=1), [view], ladder(1280, 80 * KIB, 4))
        jobs += plan(partial(bit_tuples, span=2, terms=1), [view], [512 * KIB, 4 * MIB])
        jobs += plan(partial(bit_tuples, span=3, terms=2), [view], [5 * KIB], again=LATE)
        jobs += plan(one_shift, [View(4)], [8 * KIB, 128 * KIB, 2 * MIB, 8 * MIB])
        for paired in (False, True):
            jobs += plan(partial(two_shifts, paired=paired), [View(4), View(4, swapped=True)], [640, 6 * KIB])
        return jobs

    def _carries(self) -> list[Job]:
        layout, likely = self.layout, likely_views(self.layout)
        narrow = [view for view in likely if view.width < 8]
        tops = partial(top_carries, span=3)
        jobs = plan(carry_clusters, narrow, [2560], again=LATE) + plan(tops, likely, [10 * KIB], again=LATE)
        jobs += plan(carry_clusters, [view for view in likely if view.width == 8], [5 * KIB], wait=400)
        jobs += plan_misread(carry_clusters, layout, 3 * KIB) + plan_misread(tops, layout, 10 * KIB)
        return jobs + plan(partial(top_carries, span=4), likely[:1], [32 * KIB], wait=64)

    def _windows(self) -> list[Job]:
        layout, likely = self.layout, likely_views(self.layout)
        nibbles = partial(window_spectrum, bits=4, words=4)
        jobs = plan(nibbles, likely, [16 * KIB, 128 * KIB, 2 * MIB], again=LATE)
        unlikely = other_views(layout, (4, 8), swaps=False) + offset_views(layout, (4, 8), swaps=False)
        jobs += plan(nibbles, unlikely, [64 * KIB, 2 * MIB])
        jobs += plan(partial(window_spectrum, bits=4, words=5), likely, [768 * KIB, 8 * MIB])
        for bits, words, top in FIELDS:
            window = partial(window_spectrum, bits=bits, words=words, top=top)
            jobs += plan(window, likely, ladder(32 * KIB, 8 * MIB, 16))
        return jobs
