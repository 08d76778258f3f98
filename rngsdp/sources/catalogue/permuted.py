"""A simple 64-bit state behind a strong output function."""

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import MASK64, Draw, U, drawing

PCG_MULTIPLIER = 6364136223846793005
PCG_INCREMENT = 54 << 1 | 1


def splitmix64(seed: int) -> Draw:
    return drawing(_splitmix64, [seed], np.uint64)


def pcg32(seed: int) -> Draw:
    return drawing(_pcg32, [((seed + PCG_INCREMENT) * PCG_MULTIPLIER + PCG_INCREMENT) & MASK64], np.uint32)


@kernel
def _splitmix64(state: np.ndarray, out: np.ndarray) -> None:
    x = state[0]
    for i in range(out.size):
        x += U(0x9E3779B97F4A7C15)
        z = (x ^ (x >> U(30))) * U(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
        out[i] = z ^ (z >> U(31))
    state[0] = x


@kernel
def _pcg32(state: np.ndarray, out: np.ndarray) -> None:
    x = state[0]
    for i in range(out.size):
        folded = ((x ^ (x >> U(18))) >> U(27)) & U(0xFFFFFFFF)
        out[i] = (folded | (folded << U(32))) >> (x >> U(59))
        x = x * U(PCG_MULTIPLIER) + U(PCG_INCREMENT)
    state[0] = x
