"""Remembers what followed each stretch of symbols, and bets that the same follows when that stretch comes again."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.jit import kernel
from rngsdp.proof.evidence import instalment, log_sum
from rngsdp.proof.symbolic.base import SymbolWitness
from rngsdp.proof.symbolic.duplicates import SCRAMBLE
from rngsdp.proof.symbolic.keys import RowKeys

SLOT_BITS = 17
PIECE = 1 << 16
"""So many are taken at a time, which keeps them in cache."""
RARE = 16.0
"""Nats of surprise that make a stretch worth remembering."""


class Replay(NamedTuple):
    lag: int
    start: int
    """Of a value or row near the start of the replay."""
    line: int


@kernel
def _replays(
    values: np.ndarray, start: int, bits: int, surprises: np.ndarray, thinning: int, slots: np.ndarray
) -> tuple[float, int, int, int]:
    """Returns (nats won, hits, the lag of a majority of hits, the index of the first hit).

    A stretch is as many symbols as fit in a word. A slot holds a stretch, the one after it, and where that ended.
    A bet puts half of the wealth on the next stretch. It is decided by earlier symbols alone, and no two overlap.
    `surprises` has minus the log of an upper bound on each symbol's chance, or one number for all.
    """
    length, shift = 64 // bits, np.uint64(bits % 64)
    mask = np.uint64(0xFFFFFFFFFFFFFFFF) >> np.uint64(64 - length * bits)
    won, hits, lag, votes, first, free = 0.0, 0, 0, 0, -1, 0
    cue = sequel = np.uint64(0)
    for at in range(len(values)):
        sequel = ((sequel << shift if length > 1 else np.uint64(0)) | np.uint64(values[at])) & mask
        if at >= length:
            cue = ((cue << shift if length > 1 else np.uint64(0)) | np.uint64(values[at - length])) & mask
        mixed = (cue ^ cue >> np.uint64(31)) * SCRAMBLE
        if at < 2 * length - 1 or (mixed >> np.uint64(20)) & np.uint64((1 << thinning) - 1):
            continue
        if len(surprises) > 1 and _surprise(values, at - length, length, surprises) < RARE:
            continue
        slot = mixed >> np.uint64(64 - SLOT_BITS)
        distance = start + at - int(np.int64(slots[slot, 2]))
        if slots[slot, 2] and slots[slot, 0] == cue:
            if distance < length:
                continue
            if at >= free:
                free = at + length
                won -= math.log(2)
                if slots[slot, 1] == sequel:
                    won += _surprise(values, at, length, surprises)
                    hits, first = hits + 1, at - 2 * length + 1 if first < 0 else first
                    lag = lag if votes else distance
                    votes += 1 if lag == distance else -1
        slots[slot, 0], slots[slot, 1], slots[slot, 2] = cue, sequel, np.uint64(start + at)
    return won, hits, lag, first


@kernel
def _surprise(values: np.ndarray, last: int, length: int, surprises: np.ndarray) -> float:
    if len(surprises) == 1:
        return float(length * surprises[0])
    total = 0.0
    for at in range(last - length + 1, last + 1):
        total += surprises[values[at]]
    return total


class ReplayWitness(SymbolWitness):
    """As the stream grows it keeps an ever smaller share of stretches, chosen by value, to reach back to the start.

    Rows without replacement count as one symbol each. Every block adds an instalment of the stake.
    """

    detector = "repeat"

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        super().__init__(alphabet, name)
        self.unit = 1 if alphabet.order == "independent" else alphabet.width
        self._keys = RowKeys(alphabet, self.unit, 1)
        self._surprises = -np.log(alphabet.likeliest if self.unit == 1 else [self._keys.chance])
        self._slots = np.zeros((1 << SLOT_BITS, 3), np.uint64)
        self._recent = np.zeros(0, np.uint64)
        self._lags: Counter[int] = Counter()
        self._first: tuple[int, int] | None = None
        self._wealth, self._blocks = -math.inf, 0

    def take(self, symbols: Symbols) -> tuple[float, Replay | None]:
        self._wealth = log_sum([self._wealth, instalment(self._blocks, 16)])
        self._blocks += 1
        for begin in range(0, len(symbols.values), PIECE * self.unit):
            self._bet(symbols.part(begin, min(begin + PIECE * self.unit, len(symbols.values))))
        return self._wealth, self._first and Replay(self._lags.most_common(1)[0][0], *self._first)

    def _bet(self, symbols: Symbols) -> None:
        # With one earlier stretch before them, the first bet is on the first of these symbols.
        keys = symbols.values if self.unit == 1 else self._keys.of(symbols)[0]
        values, start = np.concatenate([self._recent, keys]), symbols.start // self.unit - len(self._recent)
        self._recent = values[-(64 // self._keys.bits) :].copy()
        thinning = min(max((start + len(values)).bit_length() - SLOT_BITS + 1, 0), 20)
        won, hits, lag, first = _replays(values, start, self._keys.bits, self._surprises, thinning, self._slots)
        self._wealth += won
        if hits and won > 0:
            self._lags[lag] += hits
            index = max((start + first) * self.unit, symbols.start)
            self._first = self._first or (index, int(symbols.lines(np.array(index), self.alphabet.width)))
