"""Lagged Fibonacci generators. The state is a ring of past values, oldest first, followed by its position."""

from functools import cache

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import MASK64, Draw, U, drawing

PRIME = 2**31 - 1
GO_LONG, GO_SHORT = 607, 273


def glibc(seed: int) -> Draw:
    ring = [seed or 1]  # srandom(0) is defined as srandom(1)
    value = ring[0] - (ring[0] >> 31 << 32)  # as an int32
    for _ in range(30):
        value = value * 16807 % PRIME
        ring.append(value)
    draw = drawing(_additive, [*ring[3:], *ring[:3], 0, 3, 2**32 - 1, 1], np.uint32)
    draw(310)
    return draw


def go(seed: int) -> Draw:
    ring = _go_ring(seed % PRIME or 89482311, 20) ^ _go_cooked()
    return drawing(_additive, [*ring.tolist(), 0, GO_SHORT, MASK64, 0], np.uint64)


def dotnet(seed: int) -> Draw:
    def subtract(left: int, right: int) -> int:
        difference = (left - right + 2**31) % 2**32 - 2**31  # C# wraps around
        return difference + PRIME if difference < 0 else difference

    table = [0] * 56
    table[55] = previous = 161803398 - min(abs(seed), PRIME)
    value = 1
    for i in range(1, 55):
        table[21 * i % 55] = value
        previous, value = value, subtract(previous, value)
    for i in [*range(1, 56)] * 4:
        table[i] = subtract(table[i], table[1 + (i + 30) % 55])
    return drawing(_subtractive, [*(value % 2**32 for value in table[1:]), 0], np.uint32)


def _go_ring(x: int, shift: int) -> np.ndarray:
    """Go's table as a Lehmer generator fills it, in the order in which it is consumed."""
    values = np.array([x := x * 48271 % PRIME for _ in range(20 + 3 * GO_LONG)][20:], np.uint64)
    table = values[0::3] << U(2 * shift) ^ values[1::3] << U(shift) ^ values[2::3]
    return np.roll(table[::-1], -GO_SHORT)


@cache
def _go_cooked() -> np.ndarray:
    """Go mixes each seed with the state after 7.8e12 steps. Jump there: t^steps modulo t^607 - t^334 - 1."""
    steps = 7_800_000_000_000
    power = np.ones(1, np.uint64)
    for bit in f"{steps:b}":
        power = np.pad(np.convolve(power, power), (int(bit), 0))
        while power.size > GO_LONG:
            power, excess = np.pad(power[:GO_LONG], (0, max(0, power.size - GO_LONG - GO_SHORT))), power[GO_LONG:]
            power[: excess.size] += excess
            power[GO_LONG - GO_SHORT :][: excess.size] += excess
    ring = _go_ring(1, 10)
    following = drawing(_additive, [*ring.tolist(), 0, GO_SHORT, MASK64, 0], np.uint64)(GO_LONG - 1)
    return np.roll(np.correlate(np.concatenate([ring, following]), power), steps % GO_LONG)


@kernel
def _additive(state: np.ndarray, out: np.ndarray) -> None:
    size = state.size - 4
    oldest, mask, shift = int(np.int64(state[size])), state[size + 2], state[size + 3]
    tap = (oldest + size - int(np.int64(state[size + 1]))) % size
    for i in range(out.size):
        x = (state[oldest] + state[tap]) & mask
        state[oldest] = x
        out[i] = x >> shift
        oldest = oldest + 1 if oldest + 1 < size else 0
        tap = tap + 1 if tap + 1 < size else 0
    state[size] = oldest


@kernel
def _subtractive(state: np.ndarray, out: np.ndarray) -> None:
    oldest = int(np.int64(state[55]))
    for i in range(out.size):
        x = np.int64(np.int32(state[oldest] - state[oldest + 21 if oldest < 34 else oldest - 34]))
        x -= x == PRIME
        x += PRIME if x < 0 else 0
        state[oldest] = x
        out[i] = x
        oldest = oldest + 1 if oldest < 54 else 0
    state[55] = oldest
