"""How words become bit-images: a row for each word, oldest first, and a column for each bit, lowest first."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class BitGrid:
    word: int
    """Bits in a little-endian word."""
    low: int
    """The lowest bit that is shown."""
    columns: int
    rows: int

    @classmethod
    def fitting(cls, word: int, low: int, columns: int) -> Self:
        """About 1,000 pixels: the paper's 31 x 31 for 31-bit words."""
        return cls(word, low, columns, 31 if columns == 31 else min(128, 1024 // columns))

    @property
    def pixels(self) -> int:
        return self.rows * self.columns

    @property
    def image_bytes(self) -> int:
        return self.rows * self.word // 8

    def unpack(self, data: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The bytes of whole images as zeros and ones, an image to a row."""
        bits = np.unpackbits(data, bitorder="little").reshape(-1, self.word)
        return np.ascontiguousarray(bits[:, self.low : self.low + self.columns]).reshape(-1, self.pixels)
