"""The ways in which a stream may have been cut into words, and how unlikely each is."""

from collections.abc import Iterator

from rngsdp.proof.block import Layout
from rngsdp.proof.lenses.views import WIDTHS, View

OTHER_WIDTH, SWAPPED, OFFSET = 4, 4, 8
"""The odds against each way of differing from the likely views. They multiply."""


def likely_views(layout: Layout) -> list[View]:
    """The declared words, or the two common sizes."""
    return [View(layout.word // 8)] if layout.word else [View(4), View(8)]


def views_with_odds(
    layout: Layout, widths: tuple[int, ...] = WIDTHS, swaps: bool = True, offsets: bool = True
) -> Iterator[tuple[View, float]]:
    """The likely views, then the others of these `widths`. Padded words can be read only one way.

    A stream may start in the middle of a word of the declared size, or of a part of one.
    """
    likely = likely_views(layout)
    yield from ((view, 1.0) for view in likely)
    for width in () if layout.filler else widths:
        for swapped in (False, True)[: 1 + (swaps and width > 1)]:
            for offset in range(width if offsets and 8 * width <= (layout.word or 64) else 1):
                odds = OTHER_WIDTH ** (View(width) not in likely) * SWAPPED**swapped * OFFSET ** bool(offset)
                if odds > 1:
                    yield View(width, offset, swapped), odds
