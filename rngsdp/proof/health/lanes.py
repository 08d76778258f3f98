"""Bets that one bit of the word stays as it is, as when a data line drops out for a while."""

import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.expectations.declared import WORDS
from rngsdp.jit import kernel
from rngsdp.proof.block import Layout
from rngsdp.proof.health.base import Fault, HealthWitness, log_winnings

GROUP = 32
"""A bit is followed up if it is the same in so many 64-bit words. By chance, one group in 2^25 has one."""


@kernel
def _steady(words: NDArray[np.uint64], first: int) -> np.uint64:
    """The bits that are the same throughout a group."""
    changed = np.uint64(0)
    for i in range(GROUP):
        changed |= words[np.uint64(first + i)] ^ words[first]
    return ~changed


@kernel
def stuck_bits(data: NDArray[np.uint8], counted: np.uint64, size: int) -> list[tuple[int, int, int]]:
    """(start, stop, bit) of stretches of `size`-byte words in which a bit stays the same, in bytes.

    Of the `counted` bits that are steady in a group, the lowest is followed.
    """
    found, done = [], 0
    words = data[: len(data) // 8 * 8].view(np.uint64)
    for first in range(0, len(words) - GROUP + 1, GROUP):
        steady = _steady(words, first) & counted
        if steady and 8 * first >= done:
            bit = 0
            while not steady >> np.uint64(bit) & np.uint64(1):
                bit += 1
            start = done = 8 * first + bit // 8
            mask, level = 1 << bit % 8, data[start]
            while start >= size and not (data[start - size] ^ level) & mask:
                start -= size
            while done < len(data) and not (data[done] ^ level) & mask:
                done += size
            start, done = start - start % size, done - done % size
            found.append((start, done, bit % (8 * size)))
    return found


class LaneWitness(HealthWitness):
    """Raw bytes are tried as words of each size."""

    detector = "frequency"

    def scan(self, data: NDArray[np.uint8], origin: int, layout: Layout) -> Fault | None:
        word, faults = layout.word or 64, []
        counted = np.uint64(sum((1 << word) - (1 << layout.filler) << shift for shift in range(0, 64, word)))
        for width in [layout.word] if layout.word else reversed(WORDS):
            if not (found := stuck_bits(data, counted, width // 8)):
                break
            starts, stops, _ = np.array(found).T * 8 // width
            winnings = log_winnings((stops - starts - 1) * math.log(2), origin * 8 // width + starts, sum(WORDS))
            start, stop, bit = found[int(winnings.argmax())]
            level = int(data[start + bit // 8]) >> bit % 8 & 1
            faults.append(Fault(float(winnings.max()), origin + start, origin + stop, value=level, lane=(bit, width)))
        return max(faults, default=None)
