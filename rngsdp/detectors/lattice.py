"""Linear recurrences modulo an integer, exact or truncated."""

from functools import partial
from math import inf

from rngsdp.detectors.lenses.views import likely_views, offset_views, other_views
from rngsdp.detectors.schedule import KIB, LATE, MIB, Job, ladder, plan, plan_misread
from rngsdp.detectors.searches.long_lags import lagged_product, lagged_sums
from rngsdp.detectors.searches.reduction import Shape, reduce_shapes
from rngsdp.detectors.searches.residues import residue_relation
from rngsdp.detectors.searching import SearchingDetector

small = partial(reduce_shapes, shapes=(Shape(2, 3, 64), Shape(3, 4, 64), Shape(6, 5, 64)))
medium = partial(reduce_shapes, shapes=(Shape(11, 8, 64),))
carried = partial(reduce_shapes, shapes=(Shape(8, 13, 64),))
"""For a multiply-with-carry whose lag is too long for `medium` and too short for `lagged_product`."""
coarse = partial(reduce_shapes, shapes=(Shape(28, 27, 18),))
"""For outputs whose low bits are noise to the recurrence, as when two moduli are combined."""
STRIDES = (2, 3, 4, 8, 16)
"""How many streams may be interleaved."""


class Lattice(SearchingDetector):
    def schedule(self) -> list[Job]:
        residues = plan(residue_relation, likely_views(self.layout)[:1], [32 * KIB, 512 * KIB, 4 * MIB])
        return self._neighbours() + self._long_lags() + residues

    def _neighbours(self) -> list[Job]:
        layout, likely = self.layout, likely_views(self.layout)
        jobs = plan(small, likely, [256], again=16 * KIB) + plan(small, other_views(layout, (2, 4, 8)), [256])
        jobs += plan(medium, likely, [640], again=8 * MIB) + plan(medium, other_views(layout), [640])
        jobs += plan(medium, offset_views(layout), [640], wait=4)
        jobs += plan(carried, [view for view in likely if view.width > 2], [KIB])
        for stride in STRIDES:
            jobs += plan(partial(reduce_shapes, shapes=(Shape(6, 5, 64),), stride=stride), likely, [KIB + KIB // 2])
        jobs += plan(coarse, likely[:1], [KIB + KIB // 2], again=LATE) + plan(coarse, likely[1:], [3 * KIB])
        jobs += plan_misread(coarse, layout, 3 * KIB)
        return jobs + plan(coarse, other_views(layout, (1, 8), swaps=False), [4 * KIB], wait=512)

    def _long_lags(self) -> list[Job]:
        layout, likely = self.layout, likely_views(self.layout)
        jobs = []
        for view in likely + other_views(layout) + offset_views(layout):
            # Narrow words match by chance so often that long lags take quadratic time.
            sizes = [words * view.width for words in ladder(96, 1536 if view.width == 1 else 12 * KIB)]
            jobs += plan(lagged_sums, [view], sizes if view in likely else sizes[1::3], inf if view.offset else LATE)
            if view.width in (2, 4):
                jobs += plan(partial(lagged_sums, period=2), [view], sizes[1:5:3], wait=2)
        jobs += plan(lagged_sums, [view for view in likely if view.width > 2], [768 * KIB], wait=2)
        wide = [view for view in likely + other_views(layout) if view.width > 2]
        jobs += plan(partial(lagged_sums, extra=256), wide[:2], [3 * KIB])
        jobs += plan(lagged_product, likely, ladder(KIB + KIB // 4, 320 * KIB, 4), again=LATE)
        jobs += plan(lagged_product, other_views(layout, (4, 8)), [20 * KIB, 80 * KIB])
        return jobs + plan(lagged_product, offset_views(layout, (4, 8)), [40 * KIB])
