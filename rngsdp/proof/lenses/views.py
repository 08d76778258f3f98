"""Ways to cut a byte stream into words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rngsdp.proof.block import Block, Layout

WIDTHS = (1, 2, 4, 8)
Unsigned = NDArray[Any]


@dataclass(frozen=True)
class View:
    """Word t is the `width` bytes at stream position `offset + t * width`."""

    width: int
    offset: int = 0
    swapped: bool = False

    def __post_init__(self) -> None:
        if self.width not in WIDTHS or not 0 <= self.offset < self.width:
            raise ValueError(f"no word has width {self.width} and offset {self.offset}")

    @property
    def bits(self) -> int:
        return 8 * self.width

    @property
    def ones(self) -> int:
        return (1 << self.bits) - 1

    def index_from(self, position: int) -> int:
        """The first word that starts at `position` or later."""
        return -((self.offset - position) // self.width)

    def index_until(self, position: int) -> int:
        """One past the last word that ends by `position`."""
        return (position - self.offset) // self.width

    def words(self, block: Block, first: int | None = None, stop: int | None = None) -> Unsigned:
        """Words `first` to `stop`; by default, all that the block holds."""
        first = self.index_from(block.origin) if first is None else first
        stop = max(first, self.index_until(block.stop)) if stop is None else stop
        at = self.offset + first * self.width - block.origin
        words = block.data[at : at + (stop - first) * self.width].view(f"<u{self.width}")
        return words.byteswap() if self.swapped else words

    def fresh_words(self, block: Block) -> Unsigned:
        return self.words(block, self.index_from(block.start))

    def wide(self, block: Block) -> NDArray[np.uint64]:
        """All words in the one type that kernels take."""
        return self.words(block).astype(np.uint64)

    def is_native(self, layout: Layout) -> bool:
        return self.bits == layout.word and not self.offset and not self.swapped

    def filler(self, layout: Layout) -> int:
        return layout.filler if self.is_native(layout) else 0

    def lanes(self, mask: int) -> int:
        """The bit positions of the stream, modulo 64, that `mask` picks from these words."""
        one = mask.to_bytes(self.width, "big" if self.swapped else "little")
        return int.from_bytes((one * (16 // self.width))[8 - self.offset : 16 - self.offset], "little")
