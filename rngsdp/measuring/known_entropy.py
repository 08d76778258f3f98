"""Sources whose min-entropy, given the past, is known in closed form."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Draw = Callable[[np.random.Generator, int], np.ndarray]


class KnownSource(NamedTuple):
    name: str
    bits: int
    min_entropy: float
    draw: Draw


def independent(name: str, weights: np.ndarray) -> KnownSource:
    chances = weights / weights.sum()
    bits = (len(chances) - 1).bit_length()
    return KnownSource(
        name, bits, -math.log2(chances.max()), lambda rng, size: rng.choice(len(chances), size, p=chances)
    )


def summed(name: str, steps: np.ndarray) -> KnownSource:
    """A walk round a circle. Each value is as likely as any other, but given the last it is as uncertain as a step."""
    step = independent(name, steps)
    return step._replace(draw=lambda rng, size: step.draw(rng, size).cumsum() % len(steps))


def _bell(bits: int, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((np.arange(2**bits) - 2 ** (bits - 1)) / spread) ** 2)


KNOWN_SOURCES = [
    independent("fair bits", np.ones(2)),
    independent("bits, 70% ones", np.array([3, 7])),
    summed("bits, 85% repeats", np.array([85, 15])),
    independent("3 bits, 5 values", np.ones(5)),
    independent("4 bits, one value half the time", np.array([15] + [1] * 15)),
    independent("6 bits, half the values", np.arange(64) % 2),
    independent("8 bits, normal", _bell(8, 10)),
    summed("8 bits, random walk", np.roll(_bell(8, 1.5), 128)),
    independent("12 bits, normal", _bell(12, 20)),
]
"""Those that are uniform on some of their values leave a bound no slack: it may come as close as it can."""
