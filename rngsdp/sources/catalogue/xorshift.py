"""Marsaglia's xorshift generators, and Vigna's sum of two."""

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import MASK64, Draw, U, drawing, expand


def xorshift32(seed: int) -> Draw:
    return drawing(_one_word, [seed, 13, 17, 5, 2**32 - 1], np.uint32)


def xorshift64(seed: int) -> Draw:
    return drawing(_one_word, [seed, 13, 7, 17, MASK64], np.uint64)


def xorshift128(seed: int) -> Draw:
    return drawing(_four_words, [word >> 32 for word in expand(seed, 4)], np.uint32)


def xorshift128_plus(seed: int) -> Draw:
    return drawing(_plus, expand(seed, 2), np.uint64)


@kernel
def _one_word(state: np.ndarray, out: np.ndarray) -> None:
    x, a, b, c, mask = state[0], state[1], state[2], state[3], state[4]
    for i in range(out.size):
        x ^= (x << a) & mask
        x ^= x >> b
        x ^= (x << c) & mask
        out[i] = x
    state[0] = x


@kernel
def _four_words(state: np.ndarray, out: np.ndarray) -> None:
    x, y, z, w = state[0], state[1], state[2], state[3]
    for i in range(out.size):
        t = x ^ ((x << U(11)) & U(0xFFFFFFFF))
        x, y, z, w = y, z, w, w ^ (w >> U(19)) ^ t ^ (t >> U(8))
        out[i] = w
    state[0], state[1], state[2], state[3] = x, y, z, w


@kernel
def _plus(state: np.ndarray, out: np.ndarray) -> None:
    x, y = state[0], state[1]
    for i in range(out.size):
        x ^= x << U(23)
        x, y = y, x ^ y ^ (x >> U(17)) ^ (y >> U(26))
        out[i] = x + y
    state[0], state[1] = x, y
