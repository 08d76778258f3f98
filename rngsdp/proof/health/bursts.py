"""Bets on short windows with too many ones, too many zeros, or too many copies of one value."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.expectations.packing import unpack
from rngsdp.jit import kernel, popcount
from rngsdp.proof.block import Layout
from rngsdp.proof.health.base import NOTABLE, Fault, HealthWitness, count_surprise, log_winnings

CELL = 16
"""Bytes. A window is two neighbouring cells, and cells are merged in pairs for each further size."""
SIZES = 12
"""The largest window is REACH bytes long."""
WINDOW = 512
"""Samples in a window of the adaptive proportion test of SP 800-90B."""


@kernel
def _has_outlier(cells: NDArray[np.int32], low: int, high: int) -> bool:
    least, most = np.int32(high), np.int32(low)
    for i in range(len(cells) - 1):
        ones = np.int32(cells[i] + cells[i + 1])
        least, most = min(least, ones), max(most, ones)
    return bool(least < low or most > high)


@kernel
def uneven_windows(words: NDArray[np.uint64], bits: int) -> list[tuple[int, int, int]]:
    """(size, first cell, ones) of the most uneven window of each size, if it is notable. A cell has `bits` bits."""
    found = []
    cells = np.empty(len(words) // 2, np.int32)
    for i in range(len(cells)):
        cells[i] = popcount(words[2 * i]) + popcount(words[2 * i + 1])
    for size in range(SIZES):
        mean = bits << size
        margin = int(math.sqrt(2 * NOTABLE * mean))
        if len(cells) > 1 and _has_outlier(cells, mean - margin, mean + margin):
            first = most = 0
            for i in range(len(cells) - 1):
                if abs(cells[i] + cells[i + 1] - mean) > most:
                    first, most = i, abs(cells[i] + cells[i + 1] - mean)
            found.append((size, first, cells[first] + cells[first + 1]))
        merged = np.empty(len(cells) // 2, np.int32)
        for i in range(len(merged)):
            merged[i] = cells[2 * i] + cells[2 * i + 1]
        cells = merged
    return found


class BurstWitness(HealthWitness):
    detector = "frequency"

    def scan(self, data: NDArray[np.uint8], origin: int, layout: Layout) -> Fault | None:
        bits = 8 * CELL - 8 * CELL // (layout.word or 8) * layout.filler
        faults = []
        for size, first, ones in uneven_windows(data[: len(data) // CELL * CELL].view(np.uint64), bits):
            cell, trials = CELL << size, 2 * bits << size
            start, surprise = origin + first * cell, count_surprise(np.array(ones), trials, 0.5)
            won = log_winnings(surprise, np.array(start // CELL), 2 * SIZES)  # either side, at each size
            faults.append(Fault(float(won), start, start + 2 * cell, hits=int(ones), trials=trials))
        return max(faults, default=None)


@kernel
def crowded_windows(windows: np.ndarray, least: int) -> np.ndarray:
    """The rows in which at least `least` samples equal the first, or the one before them."""
    found, count = np.empty(len(windows), np.int64), 0
    for row in range(len(windows)):
        samples, firsts, neighbours = windows[row], np.uint16(0), np.uint16(0)
        for i in range(WINDOW):
            firsts = np.uint16(firsts + (samples[i] == samples[0]))
        for i in range(WINDOW - 64):
            neighbours = np.uint16(neighbours + (samples[i] == samples[i + 1]))
        if firsts > least or neighbours >= least:
            found[count], count = row, count + 1
    return found[:count]


class ProportionWitness(HealthWitness):
    """Given any one sample of a window, the number of others that equal it is binomial."""

    detector = "frequency"

    def __init__(self, packed: int = 8) -> None:
        """`packed` is 2 or 4 if each byte holds samples of so many bits."""
        super().__init__()
        if packed not in (2, 4, 8):
            raise ValueError(f"samples of {packed!r} bits are not packed")
        self.packed = int(packed)

    def scan(self, data: NDArray[np.uint8], origin: int, layout: Layout) -> Fault | None:
        width = layout.word or self.packed
        size, chance = WINDOW * width // 8, 2.0 ** (layout.filler - width)
        windows = unpack(data[: len(data) // size * size], width).reshape(-1, WINDOW)
        mean = WINDOW * chance
        rows = crowded_windows(windows, math.ceil(mean + 3 * math.sqrt(mean) + (6 if mean > 0.1 else 0)))
        if not len(rows):
            return None
        ordered = np.sort(windows[rows], axis=1)
        places = np.arange(WINDOW)
        is_new = np.pad(ordered[:, 1:] != ordered[:, :-1], ((0, 0), (1, 0)))
        copies = places - np.maximum.accumulate(places * is_new, axis=1)
        hits = copies.max(axis=1)
        surprises = count_surprise(hits, WINDOW - 1, chance) * (hits > mean)
        winnings = log_winnings(surprises, origin // size + rows, WINDOW)
        best = int(winnings.argmax())
        value = ordered[best, copies[best].argmax()]
        start, where = origin + int(rows[best]) * size, np.flatnonzero(windows[rows[best]] == value).tolist()
        first, last = start + where[0] * width // 8, start - (where[-1] + 1) * -width // 8
        return Fault(float(winnings[best]), first, last, 0, int(value), len(where), (last - first) * 8 // width)

    def to_data(self) -> dict[str, Any]:
        return {"packed": self.packed}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(data["packed"])
