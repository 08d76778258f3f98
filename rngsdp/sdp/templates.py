"""A template for each receptive field (eq. 33), tabulated on a fine grid of responses."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.sdp.nulls import Null, sum_null

CELLS = 512
CELLS_PER_UNIT = 32
CENTRES = (np.arange(CELLS) - CELLS / 2 + 0.5) / CELLS_PER_UNIT
_LOWER_HALF = np.diff([math.erfc(-(c + 0.5 / CELLS_PER_UNIT) / 2**0.5) / 2 for c in CENTRES[: CELLS // 2]], prepend=0)
MASSES = np.concatenate([_LOWER_HALF, _LOWER_HALF[::-1]])
"""The chance that a standard normal response falls in each cell. The outer two cells are unbounded."""
UNIFORM_CENTRES = 2 * np.cumsum(MASSES) - MASSES - 1
"""The cells on the scale u = 2 Phi(y) - 1 (eq. 16), where the null is flat."""


def legendre_template(code: NDArray[np.float64], u: NDArray[np.float64]) -> NDArray[np.float64]:
    """Eq. 19, with each polynomial scaled to variance 1 under the null."""
    return np.polynomial.legendre.legval(u, np.append(0, code * np.sqrt(2 * np.arange(len(code)) + 3)))


def null_ratios(masses: NDArray[np.float64], bins: int) -> NDArray[np.float64]:
    """Regroup the cells' probabilities into `bins` equal bins on the scale u, and divide by those of the null."""
    edges = np.cumsum(np.append(0, MASSES))
    return np.diff(np.interp(np.linspace(0, 1, bins + 1), edges, np.cumsum(np.append(0, masses)))) * bins


def cells(responses: NDArray[Any]) -> NDArray[np.intp]:
    return np.clip(np.floor(responses * CELLS_PER_UNIT) + CELLS // 2, 0, CELLS - 1).astype(np.intp)


class Templates:
    """Scores an image by the sum over fields j of `table[j]` at the cell of response j."""

    def __init__(self, table: NDArray[np.float64]) -> None:
        self.table = table

    @classmethod
    def of_densities(cls, densities: NDArray[np.float64]) -> Self:
        """Log likelihood ratios, against the null, of a density for each field given up to a factor at CENTRES."""
        masses = densities / densities.sum(axis=1, keepdims=True)
        # Mixing in 0.1% of the null keeps every score above log(0.001).
        return cls(np.log(0.999 * masses / MASSES + 0.001))

    @classmethod
    def normal(cls, means: NDArray[np.float64], variances: NDArray[np.float64]) -> Self:
        """Templates for normal responses with these means and variances. A few dozen images are enough to fit them."""
        return cls.of_densities(np.exp(-0.5 * (CENTRES - means[:, None]) ** 2 / variances[:, None]))

    @classmethod
    def of_histograms(cls, counts: NDArray[np.int64]) -> Self:
        """Templates for any distribution: each field's smoothed histogram, divided by the equally smoothed null."""
        images = counts[0].sum()
        means = counts @ CENTRES / images
        spreads = np.sqrt(np.maximum(counts @ CENTRES**2 / images - means**2, CELLS_PER_UNIT**-2))
        ratios = np.empty(counts.shape)
        for j, width in enumerate(1.5 * spreads * images**-0.2):
            bell = np.exp(-0.5 * (CENTRES[1:] - CENTRES[CELLS // 2]) ** 2 / width**2)
            seen, expected = (np.convolve(row, bell / bell.sum(), "same") for row in (counts[j], images * MASSES))
            # Adding 0.01 to both counts makes the ratio 1 in cells where both are empty.
            ratios[j] = (seen + 0.01) / (expected + 0.01)
        return cls.of_densities(ratios * MASSES)

    @classmethod
    def legendre(cls, code: NDArray[np.float64], fields: int) -> Self:
        """The biconvergent SDP's one template for all fields (eq. 17)."""
        return cls(np.tile(legendre_template(code, UNIFORM_CENTRES), (fields, 1)))

    def contributions(self, responses: NDArray[Any]) -> NDArray[np.float64]:
        return self.table[np.arange(len(self.table)), cells(responses)]

    def p_values(self, responses: NDArray[Any], rng: np.random.Generator) -> NDArray[np.float64]:
        """An exact p-value for each image. Scores are rounded to integers, so the null of their sum is known."""
        scores, null = self._rounded
        return null.p_values(scores[np.arange(len(scores)), cells(responses)].sum(axis=1), rng)

    @cached_property
    def _rounded(self) -> tuple[NDArray[np.int64], Null]:
        raised = self.table - self.table.min(axis=1, keepdims=True)
        steps = min(250 * len(raised), 120_000)
        scores = np.rint(raised * (steps / max(raised.max(axis=1).sum(), 1e-9))).astype(np.int64)
        return scores, sum_null(scores, MASSES)
