"""Whitening and ICA. Data has a row for each variable."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.papers.redundancy.gaussianization import Floats

ICA_STAGES = ((50_000, 50), (150_000, 12), (None, 6))
"""The samples (None for all) and iterations of each stage. Most iterations use few samples, which is cheap.

The iterations are fixed, since with many variables some components never converge to a tolerance.
"""


@dataclass(frozen=True)
class Linear:
    matrix: Floats
    mean: Floats

    @classmethod
    def whitening(cls, data: Floats) -> Self:
        """Symmetric whitening: the inverse square root of the covariance."""
        mean = data.mean(axis=1, keepdims=True, dtype=float)
        parts = (part - mean for part in np.array_split(data, data.size // (1 << 21) + 1, axis=1))
        variances, axes = np.linalg.eigh(sum(part @ part.T for part in parts) / data.shape[1])
        if not variances[0] > 1e-10 * variances[-1]:
            raise RngsdpError("the images cannot be whitened: some pixel is constant, or follows from the others")
        return cls((axes / np.sqrt(variances) @ axes.T).astype(np.float32), mean.astype(np.float32))

    @classmethod
    def ica(cls, data: Floats, rotation: Floats) -> Self:
        """Whitening, then the rotation that FastICA reaches from the one given. Samples must be in random order."""
        for samples, iterations in ICA_STAGES:
            # Whiten each stage's own samples; otherwise FastICA fits their chance correlations.
            whitening = cls.whitening(data[:, :samples])
            white, _ = whitening.apply(data[:, :samples])
            for _ in range(iterations):
                rotation = fastica_step(white, rotation)
        return cls(rotation @ whitening.matrix, whitening.mean)

    def apply(self, data: Floats) -> tuple[Floats, float]:
        """The mapped data, and the log-determinant of the map."""
        return self.matrix @ (data - self.mean), float(np.linalg.slogdet(self.matrix.astype(float))[1])


def fastica_step(white: Floats, rotation: Floats) -> Floats:
    """One step of symmetric FastICA with the log cosh contrast.

    It matches scikit-learn's, which needs double precision throughout to be stable on the nearly Gaussian data of deep
    layers. Here only the small decorrelation is in double precision, which makes it three times as fast.
    """
    update = np.zeros(rotation.shape)
    for start in range(0, white.shape[1], 2048):
        part = white[:, start : start + 2048]
        bent = np.tanh(rotation @ part)
        update += bent @ part.T - (part.shape[1] - np.einsum("ij,ij->i", bent, bent))[:, None] * rotation
    left, _, right = np.linalg.svd(update)
    return (left @ right).astype(np.float32)
