"""Integers from any range as exactly uniform words."""

import hashlib

import numpy as np

KEY_VALUES = 256


def keyed_noise(purpose: str, head: np.ndarray) -> np.random.BitGenerator:
    """The audit's own randomness, keyed by a hash of the first values."""
    key = hashlib.sha256((purpose + repr(head[:KEY_VALUES].tolist())).encode()).digest()
    return np.random.PCG64DXSM(int.from_bytes(key, "little"))


class Dither:
    """Maps k in [0, span) to (k 2^bits + r) // span, with r drawn from [0, 2^bits).

    The numerator is uniform on [0, span 2^bits) if k is uniform, and each result comes from exactly `span` numerators.
    So the result is uniform too, and it keeps k's leading bits.
    The noise is keyed by a hash of the first values and spends one draw on each value, however they are batched.
    """

    def __init__(self, span: int | np.ndarray, bits: int, head: np.ndarray) -> None:
        """`span` may be an array of uint64, with the span of each column of the values."""
        self._span = span
        self._bits = bits
        self._noise = keyed_noise("dither", head)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The words for the next values. Both are uint64."""
        noise = self._noise.random_raw(values.size).reshape(values.shape) >> np.uint64(64 - self._bits)
        step = 64 - int(np.max(self._span)).bit_length()
        if step == 0:
            return ((values.astype(object) << self._bits | noise.astype(object)) // self._span).astype(np.uint64)
        # Long division, bringing down as many bits at a time as fit.
        quotient, remainder = np.zeros_like(values), values
        for left in range(self._bits, 0, -step):
            taken = min(step, left)
            numerator = remainder << taken | noise >> (left - taken) & (2**taken - 1)
            digit = numerator // self._span
            quotient, remainder = quotient << taken | digit, numerator - digit * self._span
        return quotient
