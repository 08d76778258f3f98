"""Finds how coarsely floats were rounded, from what most of the first ones show."""

from typing import NamedTuple

import numpy as np

MOST_DIGITS = 15
"""Significant digits that a double always keeps."""
SHORT_SHARE = 0.25
"""The precision is the least that this share of the values stay within. A tenth of them end in a zero by chance."""
USUAL_SHARE = 0.75


class Precision(NamedTuple):
    """None stands for no limit."""

    decimals: int | None
    digits: int | None
    """Significant ones."""
    mantissa: int
    """Bits of the narrowest type of float that they may have passed through."""

    def unit(self, values: np.ndarray) -> np.ndarray:
        """A bound on the error of rounding these values, in any direction and a few times over."""
        size = np.abs(values)
        unit = size * 2.0 ** (2 - min(self.mantissa, 48)) + 2.0 ** {11: -24, 24: -126}.get(self.mantissa, -1022)
        if self.digits is not None:
            unit = unit + 10.0 ** (_exponents(size * (1 + 10.0 ** (1 - self.digits))) + 1 - self.digits)
        return unit if self.decimals is None else unit + 10.0**-self.decimals

    def __str__(self) -> str:
        if self.decimals is not None:
            return f"with {self.decimals} decimal{'s' * (self.decimals != 1)}"
        return f"with {self.digits} digits" if self.digits else f"with {self.mantissa}-bit mantissas"


def find_precision(head: np.ndarray) -> Precision:
    values = head.astype(np.float64)
    values = values[np.isfinite(values) & (np.abs(values) > 1e-280) & (np.abs(values) < 1e280)]
    mantissa = np.finfo(head.dtype).nmant + 1 if head.dtype.kind == "f" else 53
    if not values.size:
        return Precision(None, None, mantissa)
    digits = significant_digits(values)
    decimals = digits - 1 - _exponents(np.abs(values))
    least_digits, least_decimals = (int(np.quantile(one, SHORT_SHARE, method="lower")) for one in (digits, decimals))
    if least_digits > MOST_DIGITS:
        precision = Precision(None, None, mantissa)
    else:
        fixed, floating = (decimals <= least_decimals).mean(), (digits <= least_digits).mean()
        precision = Precision(
            None if fixed < USUAL_SHARE <= floating else least_decimals,
            None if floating < USUAL_SHARE <= fixed else least_digits,
            mantissa,
        )
    with np.errstate(over="ignore"):
        are_singles = np.abs(values.astype(np.float32) - values) <= precision.unit(values)
    return precision._replace(mantissa=min(mantissa, 24)) if are_singles.mean() > 0.95 else precision


def significant_digits(values: np.ndarray) -> np.ndarray:
    """The fewest digits that give each value, which is not 0. Up to six may since have been stored as a float32."""
    size = np.abs(values)
    leading = size / 10.0 ** _exponents(size)
    digits = np.full(values.size, MOST_DIGITS + 1)
    for count in (15, 14):  # here the error of the arithmetic below would be as large as a digit
        digits[[float(f"{value:.{count}g}") == value for value in values.tolist()]] = count
    for count in range(13, 0, -1):
        rounded = np.round(leading, count - 1)
        fits = np.abs(rounded - leading) <= 2.0**-23.5 * leading
        # Values that merely crowd round a short number differ in earnest.
        if count > 6 or 8 * np.unique(rounded[fits]).size < np.unique(leading[fits]).size:
            fits = np.abs(rounded - leading) <= 2.0**-51 * leading
        digits[fits] = count
    return digits


def _exponents(sizes: np.ndarray) -> np.ndarray:
    return np.floor(np.log10(np.maximum(sizes, 1e-300)))
