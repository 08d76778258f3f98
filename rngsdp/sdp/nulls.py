"""Exact null distributions of whole-number statistics, and p-values that are exactly uniform under them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Null:
    """The distribution of a statistic that takes the values 0, 1, 2, ... and is large when there is structure."""

    def __init__(self, masses: NDArray[np.float64]) -> None:
        masses = np.maximum(masses, 0)
        self._at_least = np.append(np.cumsum(masses[::-1])[::-1], 0) / masses.sum()

    def p_values(self, statistics: NDArray[Any], rng: np.random.Generator) -> NDArray[np.float64]:
        """The upper-tail p-value of each statistic, with ties broken at random."""
        at = np.minimum(statistics, len(self._at_least) - 2)
        return rng.uniform(0, 1, len(at)) * (self._at_least[at] - self._at_least[at + 1]) + self._at_least[at + 1]


def sum_null(scores: NDArray[np.int64], masses: NDArray[np.float64]) -> Null:
    """The null of the sum of one independent draw from each row of `scores`. Column j has probability `masses[j]`."""
    size = 1 << int(scores.max(axis=1).sum()).bit_length()
    spectrum = np.ones(size // 2 + 1, complex)
    for row in scores:
        spectrum *= np.fft.rfft(np.bincount(row, masses), size)
    return Null(np.fft.irfft(spectrum, size) if size > 1 else np.ones(1))


def scatter_null(draws: int, bins: int) -> Null:
    """The null of the sum of (count - draws // bins)^2 when `draws` fall into equally likely bins.

    The counts are independent Poisson variables given their total, and a Fourier sum picks out that total.
    """
    mean = draws / bins
    counts = np.arange(int(mean + 12 * mean**0.5 + 30))
    log_poisson = np.cumsum(np.log(mean / np.maximum(counts, 1)))
    poisson = np.exp(log_poisson - log_poisson.max())
    poisson /= poisson.sum()
    size = 1 << int(mean * (2 * bins + 200)).bit_length()
    squares = (counts - draws // bins) ** 2 % size
    turns = int(8 * draws**0.5) + 16
    spectrum = np.zeros(size, complex)
    for angle in 2j * np.pi * np.arange(turns) / turns:
        one_bin = np.zeros(size, complex)
        np.add.at(one_bin, squares, poisson * np.exp(angle * counts))
        spectrum += np.fft.fft(one_bin) ** bins * np.exp(-angle * draws)
    return Null(np.fft.ifft(spectrum).real)
