"""Lattice reduction (LLL) for one kind of problem: small integers h that make several sums h @ w small, modulo 2^64.

Taking the sums in one at a time keeps every number within a double, which is many times faster than reducing the whole
lattice in exact arithmetic. Rounding can only make the answer longer, and callers check it.
"""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from rngsdp.jit import kernel

MOST_PRECISION = 40
"""Bits of a sum that can count. That leaves a double 13 bits for rounding."""
MOST_TERMS = 72
"""With more terms and as many sums, rounding errors start to lengthen the vectors."""
QUICK, THOROUGH = 0.75, 0.99
"""LLL's delta: while sums are taken in, and at the end."""


@register_jitable(fastmath={"contract"})
def _subtract(basis: NDArray[np.float64], row: int, other: int) -> None:
    times = np.rint(basis[row, other] / basis[other, other])
    for column in range(basis.shape[1]):
        basis[row, column] -= times * basis[other, column]


@register_jitable(fastmath={"contract"}, error_model="numpy")
def _reduce(basis: NDArray[np.float64], first: int, delta: float) -> None:
    """Reduces the rows from `first` on. Their leading square is lower triangular, and rotations keep it so."""
    row = first + 1
    while row < len(basis):
        above = row - 1
        if 2 * abs(basis[row, above]) > abs(basis[above, above]):
            _subtract(basis, row, above)
        length = math.sqrt(basis[row, above] ** 2 + basis[row, row] ** 2)
        if length * length < delta * basis[above, above] ** 2:
            cosine, sine = basis[row, above] / length, basis[row, row] / length
            for column in range(basis.shape[1]):
                basis[row, column], basis[above, column] = basis[above, column], basis[row, column]
            for later in range(above, len(basis)):
                x, y = basis[later, above], basis[later, row]
                basis[later, above], basis[later, row] = cosine * x + sine * y, cosine * y - sine * x
            basis[above, row], row = 0, max(above, first + 1)
        else:
            slack = 0.5 if delta == THOROUGH else 0.75  # Until the end, entries need only stay small.
            for other in range(row - 2, first - 1, -1):
                if abs(basis[row, other]) > slack * abs(basis[other, other]):
                    _subtract(basis, row, other)
            row += 1


@kernel
def _take_in(windows: NDArray[np.uint64], scale: float, basis: NDArray[np.float64]) -> None:
    """A row of `basis` is a lattice vector in orthogonal coordinates, and then its h. Rows fill from the bottom up.

    Each window adds the modulus as a new first vector, on a new axis. The others keep their old coordinates.
    """
    count, terms = windows.shape
    size = count + terms
    for term in range(terms):
        basis[count + term, count + term] = basis[count + term, size + term] = 1
    for taken in range(count + 1):
        first = max(count - 1 - taken, 0)
        if taken < count:
            basis[first, first] = scale * 2.0**64
            for row in range(first + 1, size):
                total = np.uint64(0)
                for term in range(terms):
                    total += np.uint64(np.int64(basis[row, size + term])) * windows[taken, term]
                basis[row, first] = np.int64(total) * scale
        _reduce(basis, first, QUICK if taken < count else THOROUGH)


def short_vectors(windows: NDArray[np.uint64], precision: int) -> NDArray[np.int64]:
    """Rows h, shortest first, for which `windows @ h` is small too. A sum of 2^(64 - precision) weighs as much as 1."""
    count, terms = windows.shape
    basis = np.zeros((count + terms, -(-(count + 2 * terms) // 8) * 8))
    _take_in(np.ascontiguousarray(windows), 2.0 ** (precision - 64), basis)
    with np.errstate(invalid="ignore"):  # A vector that rounding has blown up is merely useless.
        vectors = basis[:, count + terms : count + 2 * terms].astype(np.int64)
    return vectors[vectors.any(axis=1)]
