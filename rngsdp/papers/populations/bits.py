"""Bit-images of any source."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from rngsdp.errors import RngsdpError
from rngsdp.papers.populations.base import Part, Population
from rngsdp.sdp.bitgrid import BitGrid
from rngsdp.sources.base import Source


class BitImages(Population):
    """Reads the source as images are asked for, and keeps them packed. The caller closes the source."""

    training_size = 20_000
    test_size = 10_000

    def __init__(self, source: Source) -> None:
        self._source = source
        self._data = bytearray()
        self._ended = False
        self._read(1)  # A pipe knows its word size only once it has seen some data.
        word = source.info.word or 32
        self._grid = BitGrid.fitting(word, 0, source.info.bits or word)
        seed = "" if source.info.seed is None else f" (seed {source.info.seed})"
        super().__init__(f"bit-images of {source.info.name}{seed}", (self._grid.rows, self._grid.columns))
        if not self.supply(1):
            raise RngsdpError(f"{source.info.name} has less than the {self._grid.image_bytes} bytes of one bit-image")
        self.fingerprint = hashlib.sha256(self._data[: self._grid.image_bytes]).hexdigest()

    def supply(self, wanted: int) -> int:
        self._read(wanted * self._grid.image_bytes)
        return min(wanted, len(self._data) // self._grid.image_bytes)

    def draw(self, part: Part, first: int, count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
        self.supply(first + count)
        size = self._grid.image_bytes
        return self._grid.unpack(np.frombuffer(self._data[first * size : (first + count) * size], np.uint8)).view(bool)

    def _read(self, total: int) -> None:
        buffer = memoryview(bytearray(1 << 16))
        while len(self._data) < total and not self._ended:
            size = self._source.readinto(buffer)
            self._ended = size == 0
            self._data += buffer[: size or 0]
