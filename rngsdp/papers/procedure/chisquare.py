"""The paper's structure test: a chi-square on one image's responses (eq. 8), with its exact null."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from rngsdp.errors import RngsdpError, spelled
from rngsdp.sdp.nulls import scatter_null

BIN_LIMITS = (4, 256)


class ChiSquare:
    def __init__(self, fields: int, bins: int) -> None:
        if not BIN_LIMITS[0] <= bins <= BIN_LIMITS[1]:
            raise RngsdpError(f"{spelled('bins')} must be from {BIN_LIMITS[0]} to {BIN_LIMITS[1]}, not {bins}")
        self._edges = np.array([NormalDist().inv_cdf(i / bins) for i in range(1, bins)])
        self._null = scatter_null(fields, bins)

    def p_values(self, responses: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float64]:
        """A p-value for each image, from its bin counts' squared deviations, whose sum rises with eq. 8."""
        (images, fields), bins = responses.shape, len(self._edges) + 1
        places = np.searchsorted(self._edges, responses) + bins * np.arange(images)[:, None]
        counts = np.bincount(places.ravel(), minlength=images * bins).reshape(images, bins)
        return self._null.p_values(((counts - fields // bins) ** 2).sum(axis=1), rng)
