"""Orthonormal bases to start from. A basis has a receptive field in each row."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def orthonormalised(fields: NDArray[Any]) -> NDArray[np.float32]:
    """Gram-Schmidt, which barely moves rows that are nearly orthonormal already."""
    q, r = np.linalg.qr(fields.T.astype(np.float64))
    return np.ascontiguousarray((q * np.copysign(1, np.diag(r))).T, np.float32)


def orthonormality_error(fields: NDArray[Any]) -> float:
    """The largest entry of |B B' - I|; NaN if the fields are not finite."""
    fields = fields.astype(np.float64)
    with np.errstate(all="ignore"):
        return float(np.abs(fields @ fields.T - np.eye(len(fields))).max())


def random_basis(pixels: int, rng: np.random.Generator) -> NDArray[np.float32]:
    return orthonormalised(rng.standard_normal((pixels, pixels)))


def eigenbasis(batches: Iterable[NDArray[np.float32]], span: NDArray[np.float32]) -> NDArray[np.float32]:
    """The eigenvectors of the images' second moments within the row space of `span`, largest eigenvalue first."""
    energy = np.zeros((span.shape[1], span.shape[1]))
    for images in batches:
        energy += images.T @ images
    return orthonormalised(np.linalg.eigh(span @ energy @ span.T)[1].T[::-1] @ span)


def leading_eigenfields(images: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Up to `count` leading eigenvectors of a few images' second moments, without those of eigenvalue near 0."""
    few = len(images) < images.shape[1]  # Then the smaller matrix has a row for each image.
    energies, vectors = np.linalg.eigh(images @ images.T if few else images.T @ images)
    strongest = np.flatnonzero(energies > 1e-4 * energies[-1])[::-1][:count]
    return orthonormalised(vectors[:, strongest].T @ images if few else vectors[:, strongest].T)
