"""A trained model: the basis and templates that the structure test applies."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rngsdp.errors import RngsdpError
from rngsdp.papers.populations.base import MAX_PIXELS, Population
from rngsdp.papers.procedure.activity import Activity
from rngsdp.sdp.bases import orthonormalised, orthonormality_error
from rngsdp.sdp.templates import Templates


@dataclass(frozen=True, eq=False)
class Model:
    basis: NDArray[np.float32] = field(repr=False)
    """Orthonormal rows: the `fixed` fields, then the rest in order of activity."""
    shape: tuple[int, int] | None = None
    """The rows and columns of an image; None if only the number of pixels is known."""
    fixed: int = 0
    """How many fields were taken over from an earlier model. The test is on the residual that they leave."""
    activity: Activity | None = field(default=None, repr=False)
    """The responses of the tested fields to training images that the basis had not seen."""
    templates: Templates | None = field(default=None, repr=False)
    """A template for each tested field, fitted to those images."""
    code: NDArray[np.float64] | None = None
    """The Legendre code of a biconvergent SDP's shared template."""
    origin: str = "a given basis"
    """How it was trained, and on what."""
    seen: dict[str, int] = field(default_factory=dict, repr=False)
    """By a population's fingerprint, how many of its images training used."""
    name: str = "the model"
    """The name used in error messages: the file's path, for a loaded model."""

    @classmethod
    def of_basis(cls, basis: ArrayLike, name: str = "the basis") -> Self:
        """Wrap orthonormal fields, shaped (fields, pixels) or (fields, rows, columns). They need not be complete."""
        array = np.asarray(basis)
        if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
            raise RngsdpError(
                f"{name} must hold real numbers shaped (fields, pixels) or (fields, rows, columns),"
                f" not {array.dtype} shaped {array.shape}"
            )
        rows = array.reshape(len(array), -1)
        if not len(rows) <= rows.shape[1] <= MAX_PIXELS:
            raise RngsdpError(
                f"{name} has {len(rows):,} fields of {rows.shape[1]:,} pixels, but a basis has a field in each row,"
                f" no more fields than pixels, and at most {MAX_PIXELS:,} pixels"
            )
        if not (error := orthonormality_error(rows)) < 0.01:
            raise RngsdpError(f"{name} is not orthonormal: B B' differs from the identity by up to {error:.3g}")
        return cls(orthonormalised(rows), array.shape[1:] if array.ndim == 3 else None, name=name)

    @property
    def tested(self) -> NDArray[np.float32]:
        return self.basis[self.fixed :]

    @property
    def side(self) -> int:
        """The side of a square image with about as many pixels as a field."""
        return math.isqrt(self.basis.shape[1])

    @property
    def active(self) -> int:
        """How many tested fields respond with more energy than they would to noise, by four standard errors."""
        if self.activity is None:
            return 0
        return int((self.activity.energies > 1 + 4 * math.sqrt(2 / self.activity.images)).sum())

    def check_fits(self, population: Population) -> None:
        if self.basis.shape[1] != population.pixels or self.shape not in (None, population.shape):
            own = "{} x {}".format(*self.shape) if self.shape else f"{self.basis.shape[1]}"
            theirs = "{} x {}".format(*population.shape)
            raise RngsdpError(f"{self.name} is for images of {own} pixels, not the {theirs} of {population.name}")
