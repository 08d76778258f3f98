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
        # The share of the null bounds what one stray response can cost.
        return cls(np.log(0.999 * masses / MASSES + 0.001))

    @classmethod
    def normal(cls, means: NDArray[np.float64], variances: NDArray[np.float64]) -> Self:
        """For responses that are normal, but not standard. A few dozen images are enough to fit these."""
        return cls.of_densities(np.exp(-0.5 * (CENTRES - means[:, None]) ** 2 / variances[:, None]))

    def contributions(self, responses: NDArray[Any]) -> NDArray[np.float64]:
        return self.table[np.arange(len(self.table)), cells(responses)]

    def p_values(self, responses: NDArray[Any], rng: np.random.Generator) -> NDArray[np.float64]:
        """Exact, where the paper's z-test is not: scores are rounded to whole numbers, whose sum has a known law."""
        scores, null = self._rounded
        return null.p_values(scores[np.arange(len(scores)), cells(responses)].sum(axis=1), rng)

    @cached_property
    def _rounded(self) -> tuple[NDArray[np.int64], Null]:
        raised = self.table - self.table.min(axis=1, keepdims=True)
        steps = min(250 * len(raised), 1 << 17)
        scores = np.rint(raised * (steps / max(raised.max(axis=1).sum(), 1e-9))).astype(np.int64)
        return scores, sum_null(scores, MASSES)
