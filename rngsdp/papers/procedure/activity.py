"""The histogram and energy of each receptive field's responses to a set of images."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.sdp.templates import CELLS, cells


@dataclass(frozen=True, eq=False)
class Activity:
    counts: NDArray[np.int64]
    """Each field's histogram, on the templates' grid."""
    energies: NDArray[np.float64]
    """Each field's mean squared response. Without structure it is 1."""

    @classmethod
    def of(cls, responses: NDArray[np.float32]) -> Self:
        fields = responses.shape[1]
        counts = np.bincount((cells(responses) + CELLS * np.arange(fields)).ravel(), minlength=fields * CELLS)
        return cls(counts.reshape(fields, CELLS), np.square(responses).mean(axis=0, dtype=float))

    @property
    def images(self) -> int:
        return int(self.counts[0].sum())

    def __add__(self, other: Self) -> Self:
        energies = np.average([self.energies, other.energies], axis=0, weights=[self.images, other.images])
        return type(self)(self.counts + other.counts, energies)
