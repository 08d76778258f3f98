"""Bets on stretches that equal those a little earlier: a stuck source, a dropout or a repeated buffer."""

import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel, load64
from rngsdp.proof.block import Layout
from rngsdp.proof.health.base import REACH, Fault, HealthWitness, log_winnings

SHORT_LAGS = (1, 2, 3, 4, 6, 8, 12)
"""In bytes: samples of each usual width, and two of them in turn."""
GROUP = 1 << 10
"""So many 32-bit words are screened at a time."""
SLOT_BITS = 12
EXHAUSTIVE = 4 << 20
"""Up to here, a buffer is looked for at every byte."""
STRIDE, PAGE = 32, 1 << 12
"""Later, at every STRIDE bytes, and at the first STRIDE bytes of each PAGE. Any lag is a difference of two of those."""
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
PLACE = np.uint64((1 << 24) - 1)
"""The bits of a slot that hold a position. The others hold a hash of the bytes there."""


@kernel
def _extent(data: NDArray[np.uint8], at: int, lag: int) -> tuple[int, int]:
    """The longest stretch around `at` whose bytes equal those `lag` before."""
    start = stop = at
    while start > lag and data[start - 1] == data[start - 1 - lag]:
        start -= 1
    while stop < len(data) and data[stop] == data[stop - lag]:
        stop += 1
    return start, stop


@kernel
def _has_echo(words: NDArray[np.uint32]) -> bool:
    """Whether a word after the first three equals the four bytes that came 1, 4, 8 or 12 bytes before it."""
    least = np.uint32(0xFFFFFFFF)
    for i in range(len(words) - 3):
        word, last = words[i + 3], words[i + 2]
        near = min(np.uint32(word ^ (word << np.uint32(8) | last >> np.uint32(24))), np.uint32(word ^ last))
        least = min(least, min(near, min(np.uint32(word ^ words[i + 1]), np.uint32(word ^ words[i]))))
    return bool(least == 0)


@kernel
def short_copies(data: NDArray[np.uint8], unit: int, least: int) -> list[tuple[int, int, int]]:
    """(start, stop, lag) of stretches of `least` bytes or more, at those SHORT_LAGS that are multiples of `unit`."""
    found = []
    words, done = data[: len(data) // 4 * 4].view(np.uint32), np.zeros(SHORT_LAGS[-1] + 1, np.int64)
    for group in range(3, len(words), GROUP):
        if not _has_echo(words[group - 3 : group + GROUP]):
            continue
        for i in range(group, min(group + GROUP, len(words))):
            if _has_echo(words[i - 3 : i + 1]):
                for lag in SHORT_LAGS:
                    if lag % unit == 0 and 4 * i >= done[lag]:
                        start, done[lag] = _extent(data, 4 * i, lag)
                        if done[lag] - start >= least:
                            found.append((start, done[lag], lag))
    return found


@kernel
def _next_match(data: NDArray[np.uint8], at: int, stop: int, step: int, slots: NDArray[np.uint64]) -> tuple[int, int]:
    """Remembers the eight bytes at each step, until some seem known. Returns that position and the earlier one."""
    while at < stop:
        mixed = load64(data, at) * SCRAMBLE
        slot, entry = mixed >> np.uint64(64 - SLOT_BITS), mixed & ~PLACE | np.uint64(at)
        known, slots[slot] = slots[slot], entry
        if known ^ entry <= PLACE:
            return at, int(np.int64(known & PLACE))
        at += step
    return at, at


@kernel
def far_copies(data: NDArray[np.uint8], dense: int, unit: int, least: int) -> list[tuple[int, int, int]]:
    """The same for lags up to REACH. The first `dense` bytes are searched exhaustively."""
    found = []
    slots, done = np.full(1 << SLOT_BITS, ~PLACE), 0
    for page in range(0, len(data), PAGE):
        middle = page + (PAGE if page < dense else STRIDE)
        for at, end, step in ((page, middle, unit), (middle, page + PAGE, STRIDE)):
            while at < min(end, len(data) - 7):
                at, earlier = _next_match(data, at, min(end, len(data) - 7), step, slots)
                if at >= done and 0 < at - earlier <= REACH:
                    start, done = _extent(data, at, at - earlier)
                    if done - start >= least:
                        found.append((start, done, at - earlier))
                at += step
    return found


class CopyWitness(HealthWitness):
    """A sample equals the one at a given lag with the same chance, whatever came before."""

    detector = "repeat"

    def scan(self, data: NDArray[np.uint8], origin: int, layout: Layout) -> Fault | None:
        word = (layout.word or 8) // 8
        unit = word if layout.filler else 1
        bits = 8 * unit - layout.filler
        least = -(-40 // bits) * unit  # fewer bits than that prove nothing
        found = short_copies(data, unit, least) + far_copies(data, EXHAUSTIVE - origin, unit, least)
        if not found:
            return None
        starts, stops, lags = np.array(found).T
        surprises = (stops // unit + -starts // unit) * bits * math.log(2)
        choices = np.where(np.isin(lags, SHORT_LAGS), 2 * len(SHORT_LAGS), 2 * REACH)
        winnings = log_winnings(surprises, origin + starts, choices)
        best = int(winnings.argmax())
        start, stop, lag = found[best]
        sample = -(-(start - lag) // word) * word
        value = int.from_bytes(data[sample : sample + max(lag, word)][:16].tobytes(), "little")
        return Fault(float(winnings[best]), origin + int(start), origin + int(stop), int(lag), value)
