"""Finds the resolution of floats in [0, 1), so that digits which the generator never made are not held against it.

Only values from 1/2 up are looked at. Floats and `%g` are coarsest there, and a finer grid below nests in that one.
"""

from typing import NamedTuple

import numpy as np

COARSEST_BITS = 15
"""C's least RAND_MAX. Floats on a coarser binary grid have bits missing, and that is a flaw."""
MOST_DECIMALS = 15
PROOF_BITS = 40
"""A grid is believed if other floats would fit it with a chance below 2^-40."""


class Grid(NamedTuple):
    """The values are (k + offset) / steps."""

    steps: int
    offset: float = 0.0
    decimals: int | None = None
    """Set if this is only the grid of the printed digits, and the generator's own is finer."""


def find_grid(head: np.ndarray) -> Grid:
    """The coarsest grid that these first values are shown to lie on, or else that of their type or printed digits."""
    if head.size < 2 or head.dtype.itemsize == 2:
        return Grid(2 ** min(53, np.finfo(head.dtype).nmant + 1))
    head = head[:-1].astype(np.float64)  # the last value of a file may be cut short
    values = np.unique(head[head >= 0.5] if (head >= 0.5).any() else head)
    decimals = np.full(values.size, MOST_DECIMALS + 1)
    for places in range(MOST_DECIMALS, 0, -1):
        decimals[np.round(values, places) == values] = places
    printing_error = np.where(decimals > MOST_DECIMALS, 0.0, 0.5 * 10.0**-decimals + 2.0**-52)

    places = int(decimals.max())
    candidates = {2**bits - less for bits in range(COARSEST_BITS, 53) for less in (0, 1)} | _common_steps(values)
    for steps in sorted(candidates - {10**places}):
        tolerance = steps * np.maximum(printing_error, 2.0**-54 if steps.bit_count() == 1 else 2.0**-51)
        if -np.log2(np.minimum(1.0, 2 * tolerance)).sum() > PROOF_BITS:
            for offset in (0.0, 0.5):
                scaled = values * steps - offset
                if (np.abs(scaled - np.rint(scaled)) <= tolerance).all():
                    return Grid(steps, offset)
    return Grid(2**53) if places > MOST_DECIMALS else Grid(10**places, decimals=places)


def _common_steps(values: np.ndarray) -> set[int]:
    """The divisor, if any, of which the gaps between these sorted values are all multiples, as for k / 4294967088."""
    gaps = np.sort(np.diff(values))
    if gaps.size < 64 or gaps[0] < 2.0**-48:
        return set()
    multiples = np.arange(1, 1 << 13)[:, None] * (gaps[1:12] / gaps[0])
    fits = (np.abs(multiples - np.rint(multiples)) < 0.02).all(axis=1)
    if not fits.any():
        return set()
    step = gaps[0] / (fits.argmax() + 1)
    for distance in np.sort(np.concatenate([gaps, values[1:] - values[0]])).tolist():  # each refines the last
        step = distance / round(distance / step)
    return {round(1 / step)} if 1 / step > 2**COARSEST_BITS else set()
