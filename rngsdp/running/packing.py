"""Turns words of any bit width into bytes that are uniform throughout if the counted bits are."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Layout
from rngsdp.running.intake import Intake

CHUNK = 1 << 15
"""Output bytes converted at a time, which keeps the temporaries in cache."""


class Words:
    """Samples of 1, 2 or 4 bits are packed, first sample highest. Others go to the top of the smallest word that
    holds them, above noise: that keeps a recurrence on the leading bits intact, as packing would not."""

    def __init__(self, intake: Intake) -> None:
        self.intake = intake
        info = intake.source.info
        self.word = info.word or 8
        self.bits = info.bits or self.word
        self.width = self.bits if self.bits in (1, 2, 4) else max(8, 1 << (self.bits - 1).bit_length())
        self.layout = Layout(self.width if info.word and self.width >= 8 else None, self.width - self.bits)
        self.shrink = self.word // self.width
        """Input bytes for each output byte."""
        self.noise: np.random.SFC64 | None = None

    def fill(self, out: NDArray[np.uint8]) -> int:
        if self.bits == self.word:
            got = self.intake.fill(out)
            return got - got % (self.word // 8)
        filled = 0
        while filled < len(out) and not self.intake.ending:
            raw = np.empty(min(CHUNK, len(out) - filled) * self.shrink, np.uint8)
            got = self.intake.fill(raw)
            whole = got - got % (max(self.width, 8) // 8 * self.shrink)
            converted = self._convert(raw[:whole].view(f"<u{self.word // 8}"))
            out[filled : filled + len(converted)] = converted
            filled += len(converted)
        return filled

    def _convert(self, words: NDArray[np.unsignedinteger]) -> NDArray[np.uint8]:
        if self.width < 8:
            samples = (words.astype(np.uint8) & ((1 << self.bits) - 1)).reshape(-1, 8 // self.bits)
            packed = np.zeros(len(samples), np.uint8)
            for column in samples.T:
                packed = packed << self.bits | column
            return packed
        raised = words.astype(f"<u{self.width // 8}") << self.layout.filler
        if self.layout.filler:
            self.noise = self.noise or np.random.SFC64(int.from_bytes(hashlib.sha256(raised.data).digest()))
            noise = self.noise.random_raw(raised.nbytes // 8 + 1).view(raised.dtype)[: len(raised)]
            raised |= noise & ((1 << self.layout.filler) - 1)
        return raised.view(np.uint8)
