"""Blackman and Vigna's scrambled linear generators."""

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import Draw, U, drawing, expand

PLUS, PLUSPLUS, STARSTAR = range(3)


def plus(seed: int) -> Draw:
    return drawing(_xoshiro256, [*expand(seed, 4), PLUS], np.uint64)


def plusplus(seed: int) -> Draw:
    return drawing(_xoshiro256, [*expand(seed, 4), PLUSPLUS], np.uint64)


def starstar(seed: int) -> Draw:
    return drawing(_xoshiro256, [*expand(seed, 4), STARSTAR], np.uint64)


def xoroshiro128_plus(seed: int) -> Draw:
    return drawing(_xoroshiro128_plus, expand(seed, 2), np.uint64)


@kernel
def _rotate(x: np.uint64, left: np.uint64) -> np.uint64:
    return (x << left) | (x >> (U(64) - left))


@kernel
def _xoshiro256(state: np.ndarray, out: np.ndarray) -> None:
    a, b, c, d, scrambler = state[0], state[1], state[2], state[3], np.int64(state[4])
    for i in range(out.size):
        if scrambler == PLUS:
            out[i] = a + d
        elif scrambler == PLUSPLUS:
            out[i] = _rotate(a + d, U(23)) + a
        else:
            out[i] = _rotate(b * U(5), U(7)) * U(9)
        a, b, c, d = a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << U(17)), _rotate(b ^ d, U(45))
    state[0], state[1], state[2], state[3] = a, b, c, d


@kernel
def _xoroshiro128_plus(state: np.ndarray, out: np.ndarray) -> None:
    a, b = state[0], state[1]
    for i in range(out.size):
        out[i] = a + b
        b ^= a
        a, b = _rotate(a, U(24)) ^ b ^ (b << U(16)), _rotate(b, U(37))
    state[0], state[1] = a, b
