"""Linear congruential generators."""

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import Draw, U, drawing, expand, high_product


def bsd(seed: int) -> Draw:
    return drawing(_power_of_two, [seed, 1103515245, 12345, 2**31 - 1, 0], np.uint32)


def randu(seed: int) -> Draw:
    return drawing(_power_of_two, [seed, 65539, 0, 2**31 - 1, 0], np.uint32)


def msvc(seed: int) -> Draw:
    return drawing(_power_of_two, [seed, 214013, 2531011, 2**31 - 1, 16], np.uint16)


def drand48(seed: int) -> Draw:
    return drawing(_power_of_two, [seed << 16 | 0x330E, 0x5DEECE66D, 11, 2**48 - 1, 16], np.uint32)


def java(seed: int) -> Draw:
    return drawing(_power_of_two, [(seed ^ 0x5DEECE66D) % 2**48, 0x5DEECE66D, 11, 2**48 - 1, 16], np.uint32)


def minstd(seed: int) -> Draw:
    return drawing(_minstd, [seed], np.uint32)


def lehmer64(seed: int) -> Draw:
    high, low = expand(seed, 2)
    return drawing(_lehmer64, [high, low | 1], np.uint64)


@kernel
def _power_of_two(state: np.ndarray, out: np.ndarray) -> None:
    x, multiplier, increment, mask, shift = state[0], state[1], state[2], state[3], state[4]
    for i in range(out.size):
        x = x * multiplier + increment
        out[i] = (x & mask) >> shift
    state[0] = x


@kernel
def _minstd(state: np.ndarray, out: np.ndarray) -> None:
    x = state[0]
    for i in range(out.size):
        x = x * U(16807) % U(2147483647)
        out[i] = x
    state[0] = x


@kernel
def _lehmer64(state: np.ndarray, out: np.ndarray) -> None:
    high, low, multiplier = state[0], state[1], U(0xDA942042E4DD58B5)
    for i in range(out.size):
        high = high * multiplier + high_product(low, multiplier)
        low *= multiplier
        out[i] = high
    state[0], state[1] = high, low
