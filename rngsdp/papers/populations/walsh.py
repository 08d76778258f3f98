"""Sums of two Walsh functions with random signs (eq. 13-14), whose latent basis is known."""

import numpy as np
from numpy.typing import NDArray

from rngsdp.errors import RngsdpError
from rngsdp.papers.populations.base import Part, Population


class WalshMixtures(Population):
    def __init__(self, size: int = 16) -> None:
        super().__init__("Walsh mixtures", (size, size))
        if size & (size - 1):
            raise RngsdpError(f"Walsh images need a size that is a power of two, not {size}")
        self.training_size = 768 * self.pixels
        index = np.arange(size)
        hadamard = 1 - 2 * (np.bitwise_count(index[:, None] & index) % 2).astype(np.float32)
        walsh = hadamard[np.argsort((np.diff(hadamard) != 0).sum(axis=1))]
        self.basis = np.kron(walsh, walsh) / size
        """Orthonormal, and in order of sign changes down and across."""

    def draw(self, part: Part, first: int, count: int, rng: np.random.Generator) -> NDArray[np.float32]:
        one = rng.integers(self.pixels, size=count)
        other = (one + rng.integers(1, self.pixels, size=count)) % self.pixels
        signs = rng.choice(np.array([-1, 1], np.float32), (2, count, 1))
        return signs[0] * self.basis[one] + signs[1] * self.basis[other]
