"""Finds the grid that floats in [0, 1) lie on, if there is one: then they stand for the generator's own integers."""

from typing import NamedTuple

import numpy as np

COARSEST_BITS = 15
"""C's least RAND_MAX. Floats on a coarser binary grid have bits missing, and that is a flaw."""
MOST_DECIMALS = 15
PROOF_BITS = 40
"""A grid is believed if other floats would fit it with a chance below 2^-40."""
ODD_SHARE = 0.002
"""So many of the values, or one, may lie off a grid."""
ADDED_AND_TAKEN = {2**bits for bits in (*range(17, 23), *range(33, 52)) if bits != 48}
"""No generator has these grids. They are left when a float is added to a larger number, which rounds it."""
MANTISSAS = {2**23, 2**24, 2**52, 2**53}
"""Generators have these grids, but so have rounded results such as 1 - x."""


class Grid(NamedTuple):
    """The values are (k + offset) / steps."""

    steps: int
    offset: float = 0.0
    exact: bool = True
    """False if the grid only shows how the values were rounded."""


def find_grid(head: np.ndarray, places: int | None, error: float = 0.0) -> Grid | None:
    """The coarsest grid that these first values, printed to so many decimal `places`, are shown to lie on.

    It is found from the values from 1/2 up, where floats and `%g` are coarsest. It is exact if the rest lie on it too.
    Each may be off by a further `error`.
    """
    everything = np.unique(head[:-1].astype(np.float64))  # the last value of a file may be cut short
    values = everything[everything >= 0.5] if (everything >= 0.5).any() else everything
    errors, cut_off = _printing_errors(values) + error, 0.0 if places is None else 0.5 * 10.0**-places
    candidates = {2**bits - less for bits in range(COARSEST_BITS, 53) for less in (0, 1)} | _common_steps(values)
    for steps in sorted(candidates - {10 ** (places or 0)}):
        for offset in (0.0, 0.5, -cut_off * steps):  # the last is for digits that were cut off and not rounded
            if _fits(grid := Grid(steps, offset), values, errors, PROOF_BITS):
                return grid._replace(exact=_is_exact(grid, everything, error))
    is_doubles = places is None and everything.size > 2 * PROOF_BITS and _is_exact(Grid(2**53), everything)
    return Grid(2**53) if is_doubles else None


def _is_exact(grid: Grid, values: np.ndarray, error: float = 0.0) -> bool:
    if grid.steps in ADDED_AND_TAKEN or not _fits(grid, values, _printing_errors(values) + error):
        return False
    if grid.steps not in MANTISSAS:
        return True
    # Rounding to even, and scaling, favour some last bits.
    counts = np.bincount(np.rint(values * grid.steps - grid.offset).astype(np.int64) % 4, minlength=4)
    return bool(((counts - values.size / 4) ** 2).sum() <= 30 * values.size / 4 or not counts.all())


def _printing_errors(values: np.ndarray) -> np.ndarray:
    errors = np.zeros(values.size)
    for places in range(MOST_DECIMALS, 0, -1):
        errors[np.round(values, places) == values] = 0.5 * 10.0**-places + 2.0**-52
    return errors


def _fits(grid: Grid, values: np.ndarray, errors: np.ndarray, proof_bits: float | None = None) -> bool:
    """A coarse grid may have been scaled as a float32, and a finer one as a double."""
    is_fine_and_binary = grid.steps > 2**48 and grid.steps.bit_count() == 1
    arithmetic = 2.0**-23 if grid.steps < 2**20 else 2.0**-56 if is_fine_and_binary else 2.0**-51
    tolerance = grid.steps * (errors + arithmetic)
    scaled = values * grid.steps - grid.offset
    fits = np.abs(scaled - np.rint(scaled)) <= tolerance
    odd = np.count_nonzero(~fits)
    if odd > 1 + ODD_SHARE * values.size:
        return False
    return proof_bits is None or -np.log2(np.minimum(1.0, 2 * tolerance[fits])).sum() > proof_bits + 12 * odd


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
