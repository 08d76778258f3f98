"""Linear recurrences modulo an integer, exact or truncated."""

from functools import partial

from rngsdp.detectors.lenses.views import aligned_views, all_views, likely_views
from rngsdp.detectors.searches.long_lags import lagged_product, lagged_sums
from rngsdp.detectors.searches.reduction import Shape, reduce_shapes
from rngsdp.detectors.searching import KIB, LATE, Job, SearchingDetector, ladder, plan

SMALL = (Shape(2, 3, 64), Shape(6, 5, 64))
MEDIUM = (Shape(13, 10, 64),)
COARSE = (Shape(28, 28, 19),)
"""For outputs whose low bits are noise to the recurrence, as when two moduli are combined."""
STRIDES = (2, 3, 4, 8, 16)
"""How many streams may be interleaved."""


class Lattice(SearchingDetector):
    def schedule(self) -> list[Job]:
        layout = self.layout
        likely, every = likely_views(layout), all_views(layout)
        wide = all_views(layout, (2, 4, 8))
        jobs = plan(partial(reduce_shapes, shapes=SMALL), wide, [256], layout, again=4 * KIB)
        jobs += plan(partial(reduce_shapes, shapes=MEDIUM), every, [640], layout, again=256 * KIB)
        for stride in STRIDES:
            jobs += plan(partial(reduce_shapes, shapes=SMALL, stride=stride), likely, [KIB], layout, again=LATE)
        coarse = partial(reduce_shapes, shapes=COARSE)
        for view in dict.fromkeys(likely + all_views(layout, (4,)) + aligned_views(layout)):
            due = 1 if view in likely else 4 if not view.offset else 8
            jobs.append(
                Job(coarse, view, 160 * view.width, due * 3 * KIB // 2, LATE if view in likely else float("inf"))
            )
        jobs += plan(lagged_sums, every, ladder(384, 96 * KIB), layout, again=LATE, wait=2)
        jobs += plan(lagged_sums, likely, [768 * KIB], layout)
        jobs += plan(
            partial(lagged_sums, extra=256), [v for v in wide if v.width > 2 and not v.offset], [3 * KIB], layout
        )
        jobs += plan(
            lagged_product, all_views(layout, (4, 8)), [5 * KIB, 20 * KIB, 80 * KIB], layout, again=LATE, wait=1
        )
        return jobs + plan(lagged_product, likely, [640 * KIB], layout)
