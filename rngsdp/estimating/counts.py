"""The estimators that rest on simple counts: sections 6.3.1 to 6.3.4. All but the first take bits only."""

import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import Symbols, Z, bits_of, last_true, upper_limit
from rngsdp.jit import kernel

CHAIN = 128
"""Bits in the sequences whose probabilities the Markov estimate compares."""
BLOCK = 6
"""Bits in a block of the compression estimate."""
SPREAD_FACTOR = 0.5907
"""The standard's correction to the standard deviation, for the dependence between the distances of such blocks."""


@kernel
def count_symbols(symbols: Symbols) -> NDArray[np.int64]:
    """How often each of the 256 symbols comes. np.bincount would copy the input at eight times its size."""
    counts = np.zeros(256, np.int64)
    for symbol in symbols:
        counts[symbol] += 1
    return counts


def most_common_value(symbols: Symbols) -> float:
    return bits_of(upper_limit(int(count_symbols(symbols).max()) / len(symbols), len(symbols)))


@kernel
def _collisions(bits: Symbols) -> tuple[int, int]:
    """Cuts the bits wherever a value has come twice. Returns the number of pieces, and how many have three bits."""
    pieces = long = at = 0
    while at + 1 < len(bits):
        differ = int(bits[at] != bits[at + 1])
        at += 2 + differ
        if at <= len(bits):
            pieces, long = pieces + 1, long + differ
    return pieces, long


def collision(bits: Symbols) -> float:
    """For bits the standard's equation is: the mean length of a piece is 2 + 2 p (1 - p)."""
    pieces, long = _collisions(bits)
    share = 1 - upper_limit(1 - long / pieces, pieces)
    return bits_of(0.5 + math.sqrt(max(0.25 - share / 2, 0)))


def markov(bits: Symbols) -> float:
    ones, both = np.count_nonzero(bits), np.count_nonzero(bits[:-1] & bits[1:])
    rises, falls = ones - int(bits[0]) - both, ones - int(bits[-1]) - both
    pairs = np.array([[len(bits) - 1 - rises - falls - both, rises], [falls, both]])
    step = pairs / np.maximum(pairs.sum(axis=1, keepdims=True), 1)
    likeliest = 0.0
    for a, b, first in ((0, 1, 1 - ones / len(bits)), (1, 0, ones / len(bits))):
        staying = step[a, a] ** (CHAIN - 1)
        alternating = step[a, b] ** (CHAIN // 2) * step[b, a] ** (CHAIN // 2 - 1)
        leaving = step[a, b] * step[b, b] ** (CHAIN - 2)
        likeliest = max(likeliest, first * max(staying, alternating, leaving))
    return min(bits_of(likeliest) / CHAIN, 1.0) if likeliest else 1.0


@kernel
def _distances(bits: Symbols) -> NDArray[np.int64]:
    """For each block, how far back its value last came, or its place from 1 if it is new."""
    distances, last = np.empty(len(bits) // BLOCK, np.int64), np.zeros(1 << BLOCK, np.int64)
    for block in range(len(distances)):
        value = 0
        for at in range(BLOCK * block, BLOCK * block + BLOCK):
            value = 2 * value + bits[at]
        distances[block], last[value] = block + 1 - last[value], block + 1
    return distances


def compression(bits: Symbols, dictionary: int = 1000) -> float | None:
    """The first `dictionary` blocks are only remembered."""
    blocks, others = len(bits) // BLOCK, 2**BLOCK - 1
    tested = blocks - dictionary
    if tested < 2:
        return None
    logs = np.log2(_distances(bits)[dictionary:])
    mean = float(logs.mean())
    mean -= Z * SPREAD_FACTOR * math.sqrt((float(np.square(logs).sum()) / (tested - 1) - mean**2) / tested)
    if mean <= 0:
        return 0.0

    def expected(chance: float) -> float:
        """The standard's G: what one value with this chance adds to the mean, summed by distance."""
        distance = np.arange(1.0, min(blocks, 50 / chance) + 1)  # Further terms are below e^-50.
        ways = chance * (blocks - np.maximum(distance, dictionary)) + (distance > dictionary)
        return chance * float((np.log2(distance) * np.exp((distance - 1) * math.log1p(-chance)) * ways).sum()) / tested

    return bits_of(last_true(lambda p: expected(p) + others * expected((1 - p) / others) > mean, 2**-BLOCK, 1)) / BLOCK
