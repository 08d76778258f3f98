"""Proves that two streams share a stretch, from a few windows of each.

A window is so long that, if a stream is sound, it equals a given window with a chance of at most 2^-bits at each place.
That holds for all windows of all other streams at once, so it does not matter how the few were chosen. They are chosen
by their contents, so that streams choose the same ones wherever the stretch lies. Windows are known by their SHA-256.
"""

import hashlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rngsdp.expectations.symbols import Alphabet
from rngsdp.jit import kernel
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.evidence import instalment
from rngsdp.proof.health.base import counted_bits
from rngsdp.proof.symbolic.base import RUINED
from rngsdp.proof.symbolic.keys import RowKeys
from rngsdp.proof.witnesses.base import Witness

SHARED_TYPE = "shared"
"""The name in users' files."""
BATCH_SHARE = 1 / 128
"""Of the stakes of every audit. It is kept back for comparing the stream with others."""
SPARE_BITS = 160
"""Beyond the false-alarm bound: enough for any two places in 2^64 samples, and for BATCH_SHARE."""
MEMORY = 64
"""A window's key depends on this many of its last samples."""
LONGEST = 1 << 20
"""Samples. Streams that would need longer windows are not compared."""
MOST_KEY = 2**64 - 1
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@kernel
def keyed_windows(samples: np.ndarray, length: int, low: np.uint64, high: np.uint64) -> tuple[np.ndarray, np.ndarray]:
    """The keys from `low` to `high` of all windows of `length` samples, and where those windows start."""
    keys, starts = np.empty(len(samples), np.uint64), np.empty(len(samples), np.int64)
    rolling, count = np.uint64(0), 0
    for at in range(len(samples)):
        rolling = rolling + rolling + (np.uint64(samples[at]) + np.uint64(1)) * SCRAMBLE
        if rolling - low <= high - low and at >= length - 1:
            keys[count], starts[count] = rolling, at + 1 - length
            count += 1
    return keys[:count], starts[:count]


class Mark(NamedTuple):
    key: int
    digest: bytes
    start: int
    """Counted in symbols if the stream has them, and otherwise in bytes."""


class Windows:
    """Slides over the symbols of a stream, or over its bytes if it has none."""

    def __init__(self, alphabet: Alphabet | None, layout: Layout, bits: int) -> None:
        self.bits, self.count = bits, 0
        if alphabet is None:
            unit = (layout.word or 8) // 8
            worth = float(8 * unit - layout.filler)
        elif alphabet.order != "independent":
            unit, worth = alphabet.width, -math.log2(RowKeys(alphabet, alphabet.width, 2).chance)
        elif alphabet.seen:
            unit, worth = 1, math.log2(alphabet.seen[1] - alphabet.seen[0] + 1)
        else:
            unit, worth = 1, -math.log2(alphabet.likeliest.max())
        self.length = max((math.ceil(bits / max(worth, 1e-9)) + 1) * unit, MEMORY)
        """One word or row more than `bits` need, since a window may start inside one."""
        self._samples = np.zeros(0, np.uint8)

    def advance(self, block: Block) -> None:
        """Move on to the windows that end in this block."""
        fresh = counted_bits(block.fresh, block.layout) if block.symbols is None else block.symbols.values
        if self.length <= LONGEST:
            self._samples = np.concatenate([self._samples[1 - self.length :], fresh])
        self.count += len(fresh)

    def marks(self, low: int, high: int, most: int) -> Iterator[Mark]:
        """A window for each of the `most` lowest keys from `low` to `high`."""
        keys, starts = keyed_windows(self._samples, self.length, np.uint64(low), np.uint64(high))
        keys, firsts = np.unique(keys, return_index=True)
        return map(self._mark, keys[:most].tolist(), starts[firsts[:most]].tolist())

    def first(self) -> list[Mark]:
        """The first window of the stream, if it ends in this block."""
        if self.count > len(self._samples):
            return []
        keys, _ = keyed_windows(self._samples[: self.length], self.length, np.uint64(0), np.uint64(MOST_KEY))
        return [self._mark(key, 0) for key in keys.tolist()]

    def _mark(self, key: int, start: int) -> Mark:
        digest = hashlib.sha256(self._samples[start : start + self.length].data).digest()
        return Mark(key, digest, self.count - len(self._samples) + start)


class Sketch(NamedTuple):
    marks: list[Mark]
    samples: int
    length: int
    bits: int
    """Those of `Windows`."""


class Sketcher:
    """Keeps the first window of a stream, and the `size` with the lowest keys."""

    def __init__(self, alphabet: Alphabet | None, layout: Layout, false_alarm: float, size: int) -> None:
        self.windows, self.size = Windows(alphabet, layout, SPARE_BITS - math.floor(math.log2(false_alarm))), size
        self._first: list[Mark] = []
        self._by_key: dict[int, Mark] = {}
        self._high = MOST_KEY

    def take(self, block: Block) -> None:
        self.windows.advance(block)
        self._first = self._first or self.windows.first()
        for mark in self.windows.marks(0, self._high, self.size):
            self._by_key.setdefault(mark.key, mark)
        if len(self._by_key) >= 2 * self.size:
            self._by_key = {mark.key: mark for mark in self._lowest()}
            self._high = max(self._by_key)

    def _lowest(self) -> list[Mark]:
        return [self._by_key[key] for key in sorted(self._by_key)[: self.size]]

    def sketch(self) -> Sketch:
        return Sketch([*self._first, *self._lowest()], self.windows.count, self.windows.length, self.windows.bits)


def log_evidence(sketch: Sketch, total: int) -> float:
    """The log wealth of a stream that holds a window of another, in a batch of `total` samples."""
    return math.log(BATCH_SHARE / sketch.samples / total) + sketch.bits * math.log(2)


class SharedWitness(Witness):
    """Bets at every place that a window of another stream starts there. It is staked once, at the start."""

    def __init__(self, data: dict[str, Any], alphabet: Alphabet | None, layout: Layout) -> None:
        """Raises ValueError, TypeError or KeyError if `data` is damaged."""
        self.data, self.windows = data, Windows(alphabet, layout, int(data["bits"]))
        self._key, self._digest = int(data["key"], 16), bytes.fromhex(data["sha256"])
        if not (0 <= self._key <= MOST_KEY and self.windows.bits > 0):
            raise ValueError("its window is out of range")
        self.found: Mark | None = None
        self._log_wealth = 0.0

    @staticmethod
    def data_for(mark: Mark, bits: int) -> dict[str, Any]:
        return {"key": f"{mark.key:x}", "sha256": mark.digest.hex(), "bits": bits}

    @property
    def key(self) -> bytes:
        return self._digest

    def score(self, block: Block) -> float:
        self.windows.advance(block)
        marks = self.windows.marks(self._key, self._key, 1)
        self.found = self.found or next((mark for mark in marks if mark.digest == self._digest), None)
        won = instalment(self.found.start, 1) + self.windows.bits * math.log(2) if self.found else RUINED
        before, self._log_wealth = self._log_wealth, won
        return won - before

    def to_data(self) -> dict[str, Any]:
        return self.data
