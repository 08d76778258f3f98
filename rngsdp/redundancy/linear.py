"""Whitening and ICA. Data has a row for each variable."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.redundancy.gaussianization import Floats
from rngsdp.sdp.bases import random_basis

ICA_STAGES = ((50_000, 50), (150_000, 12), (None, 6))
"""Samples and iterations. Most of the way is made on few samples, where a step is cheap."""


@dataclass(frozen=True)
class Linear:
    matrix: Floats
    mean: Floats

    @classmethod
    def whitening(cls, data: Floats) -> Self:
        """The symmetric one: the inverse square root of the covariance."""
        mean = data.mean(axis=1, keepdims=True, dtype=float)
        parts = (part - mean for part in np.array_split(data, data.size // (1 << 21) + 1, axis=1))
        variances, axes = np.linalg.eigh(sum(part @ part.T for part in parts) / data.shape[1])
        if not variances[0] > 1e-10 * variances[-1]:
            raise RngsdpError("the images cannot be whitened: some pixel is constant, or follows from the others")
        return cls((axes / np.sqrt(variances) @ axes.T).astype(np.float32), mean.astype(np.float32))

    @classmethod
    def ica(cls, data: Floats, rng: np.random.Generator) -> Self:
        """Whitening, then the rotation that scikit-learn's FastICA finds. The samples must be in random order."""
        from sklearn.decomposition import FastICA
        from sklearn.exceptions import ConvergenceWarning

        whitening = cls.whitening(data)
        white, _ = whitening.apply(data)
        rotation = random_basis(len(data), rng)
        # With many variables some always keep drifting, so a budget ends the search and not a tolerance.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for samples, iterations in ICA_STAGES:
                rotation = (
                    FastICA(whiten=False, w_init=rotation, max_iter=iterations).fit(white.T[:samples]).components_
                )
        return cls((rotation @ whitening.matrix).astype(np.float32), whitening.mean)

    def apply(self, data: Floats) -> tuple[Floats, float]:
        """The mapped data, and the log-determinant of the map."""
        return self.matrix @ (data - self.mean), float(np.linalg.slogdet(self.matrix.astype(float))[1])
