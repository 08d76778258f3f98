"""Multiply-with-carry generators."""

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import Draw, U, drawing, expand, high_product


def mwc1616(seed: int) -> Draw:
    return drawing(_mwc1616, [1 + word % (18030 * 2**16 - 2) for word in expand(seed, 2)], np.uint32)


def mwc256(seed: int) -> Draw:
    return drawing(_mwc256, [*expand(seed, 3), 1], np.uint64)


@kernel
def _mwc1616(state: np.ndarray, out: np.ndarray) -> None:
    high, low = state[0], state[1]
    for i in range(out.size):
        high = U(18030) * (high & U(0xFFFF)) + (high >> U(16))
        low = U(30903) * (low & U(0xFFFF)) + (low >> U(16))
        out[i] = (high << U(16)) + (low & U(0xFFFF))
    state[0], state[1] = high, low


@kernel
def _mwc256(state: np.ndarray, out: np.ndarray) -> None:
    x, y, z, carry, multiplier = state[0], state[1], state[2], state[3], U(0xFFF62CF2CCC0CDAF)
    for i in range(out.size):
        out[i] = z
        low = x * multiplier + carry
        carry = high_product(x, multiplier) + U(low < carry)
        x, y, z = y, z, low
    state[0], state[1], state[2], state[3] = x, y, z, carry
