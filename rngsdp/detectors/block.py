"""What witnesses and detectors are shown: a block of fresh bytes, with the recent past before it."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

HISTORY = 2 << 20
"""Bytes of the past that a block carries, once the stream is that long."""


@dataclass(frozen=True)
class Layout:
    """What is known of the words. It guides searches and wording; every bit of a block is uniform regardless."""

    word: int | None = None
    """Bits in a little-endian word, or None if unknown."""
    filler: int = 0
    """Low bits of each word that are the audit's own noise: a 31-bit value sits above one such bit."""


@dataclass(frozen=True)
class Block:
    """Stream positions `start` to `stop` are fresh; `data` ends with them. Its memory is reused, so copy to keep."""

    data: NDArray[np.uint8]
    start: int
    stop: int
    layout: Layout
    key: bytes
    """A hash of the stream's first block, which keys all of the audit's own randomness."""

    @property
    def origin(self) -> int:
        """The stream position of `data[0]`. Like `start`, it is a multiple of 64."""
        return self.stop - len(self.data)

    @property
    def fresh(self) -> NDArray[np.uint8]:
        return self.data[self.start - self.origin :]

    def tail(self, size: int) -> "Block":
        """The last `size` bytes, old or fresh, as a block with no past: a sample to learn from."""
        data = self.data[-size:]
        return replace(self, data=data, start=self.stop - len(data))

    def rng(self, purpose: object) -> np.random.Generator:
        """Randomness that is the same for the same stream, and independent for each purpose and block."""
        digest = hashlib.sha256(self.key + f"{self.start} {purpose}".encode()).digest()
        return np.random.Generator(np.random.SFC64(int.from_bytes(digest)))
