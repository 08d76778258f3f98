"""Seeded test streams: sound ones, and sound ones with one small flaw."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rngsdp.result import SourceInfo
from rngsdp.sources.base import Source

CHUNK = 1 << 20
Flaw = Callable[[NDArray[np.uint8], float, np.random.Generator], None]


def noise(seed: object, size: int) -> NDArray[np.uint8]:
    return _draw(seeded_generator(seed), size)


def seeded_generator(seed: object) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64DXSM(list(repr(seed).encode())))


def _draw(rng: np.random.Generator, size: int) -> NDArray[np.uint8]:
    return rng.bit_generator.random_raw(-(-size // 8)).view(np.uint8)[:size]


def _some_bits(data: NDArray[np.uint8], share: float, rng: np.random.Generator) -> tuple[NDArray[np.int64], ...]:
    return np.divmod(rng.integers(1, 8 * len(data), rng.poisson(8 * len(data) * share)), 8)


def add_bias(data: NDArray[np.uint8], size: float, rng: np.random.Generator) -> None:
    """Each bit becomes 1 with probability 1/2 + size."""
    byte, bit = _some_bits(data, 2 * size, rng)
    np.bitwise_or.at(data, byte, (1 << bit).astype(np.uint8))


def add_correlation(data: NDArray[np.uint8], size: float, rng: np.random.Generator) -> None:
    """Each bit gets correlation `size` with the one before it."""
    byte, bit = _some_bits(data, size, rng)
    differs = (data[byte] >> bit ^ data[byte - (bit == 0)] >> (bit - 1) % 8) & 1
    np.bitwise_xor.at(data, byte, (differs << bit).astype(np.uint8))


class TrialStream(Source):
    def __init__(
        self, seed: object, word: int | None = None, bits: int | None = None, flaw: Flaw | None = None, size: float = 0
    ) -> None:
        self.info = SourceInfo("trial", "raw words", word, bits)
        self.rng, self.flaw, self.size = seeded_generator(seed), flaw, size
        self.ready = np.zeros(0, np.uint8)

    def readinto(self, buffer: memoryview) -> int:
        if not len(self.ready):
            self.ready = _draw(self.rng, CHUNK)
            if self.flaw:
                self.flaw(self.ready, self.size, self.rng)
        count = min(len(buffer), len(self.ready))
        buffer[:count], self.ready = self.ready[:count].data, self.ready[count:]
        return count
