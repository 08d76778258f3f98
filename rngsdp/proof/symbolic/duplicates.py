"""Bets on rows or values that come a second time."""

from typing import NamedTuple

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Atoms, Symbols
from rngsdp.jit import kernel
from rngsdp.proof.symbolic.base import SymbolWitness
from rngsdp.proof.symbolic.bets import rate_bet
from rngsdp.proof.symbolic.keys import RowKeys

ROWS_KEPT, VALUES_KEPT = 3 << 19, 3 << 16
"""So many distinct ones are remembered. All later rows are compared with those, but values only to four times that."""
LIKELIEST = 0.5
"""No more are remembered once a repeat is this likely."""
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Duplicates(NamedTuple):
    hits: int
    expected: float
    example: tuple[int, int] | None
    """The labels of the first repeat, and of what it repeats: a line, or minus a number counted from 1."""


@kernel
def _find(
    keys: np.ndarray, labels: np.ndarray, table: np.ndarray, kept: int, most: int
) -> tuple[int, int, int, int, int]:
    """Returns (hits, the sum over the keys of how many were kept before each, kept, the labels of the first hit).

    A row of the table, whose length is a power of two, holds a key and a label that is not 0.
    """
    hits = compared = later = earlier = 0
    mask = np.uint64(len(table) - 1)
    for index in range(len(labels)):
        one, two = keys[0, index], keys[1, index]
        slot = ((one * SCRAMBLE >> np.uint64(29) ^ one ^ two) * SCRAMBLE >> np.uint64(40)) & mask
        while table[slot, 2] and (table[slot, 0] != one or table[slot, 1] != two):
            slot = (slot + np.uint64(1)) & mask
        compared += kept
        if table[slot, 2]:
            if not hits:
                later, earlier = labels[index], int(np.int64(table[slot, 2]))
            hits += 1
        elif kept < most:
            table[slot, 0], table[slot, 1], table[slot, 2] = one, two, np.uint64(labels[index])
            kept += 1
    return hits, compared, kept, later, earlier


class DuplicateWitness(SymbolWitness):
    """With k distinct keys remembered, the next is one of them with a chance of at most k times that of any key."""

    detector = "repeat"

    def __init__(self, alphabet: Alphabet, name: str, width: int, atoms: Atoms | None = None) -> None:
        """It compares rows of `width` symbols, or else the exact values in the tails that `atoms` describes."""
        super().__init__(alphabet, name)
        self.width, self.atoms, self.keys = width, atoms, RowKeys(alphabet, width, 2)
        self.chance = atoms.chance if atoms else self.keys.chance
        self._most = int(min(ROWS_KEPT if width > 1 else VALUES_KEPT, LIKELIEST / max(self.chance, 1e-300)))
        self._table = np.zeros((2 << (self._most * 2 // 3 - 1).bit_length(), 3), np.uint64)  # at most 3/4 full
        self._hits = self._trials = self._compared = self._kept = self._tried = 0
        self._example: tuple[int, int] | None = None

    def take(self, symbols: Symbols) -> tuple[float, Duplicates]:
        if self.width > 1 or self._tried < 4 * VALUES_KEPT:
            self._compare(symbols)
        expected = self._compared * self.chance
        high = min(expected / max(self._trials, 1), 1)
        low = high if self.keys.is_uniform and not self.atoms else 0
        return rate_bet(self._hits, self._trials, low, high)[0], Duplicates(self._hits, expected, self._example)

    def _compare(self, symbols: Symbols) -> None:
        count = len(symbols.values) // self.width
        if self.atoms and symbols.detail is not None:
            chosen = np.flatnonzero((symbols.values < self.atoms.low) | (symbols.values >= self.atoms.high))
            keys = np.stack([symbols.detail[chosen], np.zeros(len(chosen), np.uint64)])
        else:
            chosen, keys = np.arange(count), self.keys.of(symbols)
        indices = symbols.start + chosen * self.width
        lines = symbols.lines(indices, self.alphabet.width)
        labels = np.where(lines > 0, lines, -1 - indices // self.width)
        hits, compared, self._kept, *example = _find(keys, labels, self._table, self._kept, self._most)
        # A value outside the tails is a trial too. No more were kept before it than are now.
        self._compared += compared + (count - len(chosen)) * self._kept
        self._hits, self._trials, self._tried = self._hits + hits, self._trials + count, self._tried + len(chosen)
        self._example = self._example or ((example[0], example[1]) if hits else None)
