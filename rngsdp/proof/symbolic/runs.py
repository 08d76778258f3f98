"""Bets that a symbol goes on repeating."""

import copy
import math
from typing import NamedTuple

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.jit import kernel
from rngsdp.proof.block import Block
from rngsdp.proof.evidence import instalment
from rngsdp.proof.symbolic.base import RUINED, SymbolWitness

KEPT = 0.05
"""If a run is this long with a chance of at most p, then KEPT * p^(KEPT - 1) has a mean of at most 1."""
SPREAD = 1 << 12


class StuckRun(NamedTuple):
    symbol: int
    length: int
    start: int
    line: int


@kernel
def _longest(values: np.ndarray, surprises: np.ndarray, last: int, length: int) -> tuple[int, int, int]:
    """Returns the end and length of the most surprising run, and the length of the last.

    Before the values came `length` copies of `last`.
    """
    best, end, best_length, top = -1.0, 0, 1, len(surprises) - 1
    for at in range(len(values)):
        value = int(np.int64(values[at]))
        length, last = 1 + length * (value == last), value
        surprise = (length - 1) * surprises[value if top else 0]
        if surprise > best:
            best, end, best_length = surprise, at, length
    return end, best_length, length


class RunWitness(SymbolWitness):
    """Every position has an instalment of the stake, on the run that starts there. No bet ever pays less later."""

    detector = "repeat"

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        super().__init__(alphabet, name)
        self._surprises = -np.log(alphabet.likeliest)
        self._last = self._length = self._line = 0
        self._best: tuple[float, StuckRun | None] = (RUINED, None)

    def foresee(self, block: Block) -> float:
        """What `score` would return."""
        return copy.copy(self).score(block)

    def take(self, symbols: Symbols) -> tuple[float, StuckRun | None]:
        values = symbols.values
        end, length, self._length = _longest(values, self._surprises, self._last, self._length)
        symbol, start = int(values[end]), symbols.start + end + 1 - length
        starts = np.array([start, symbols.start + len(values) - self._length])
        line, self._line = np.where(starts < symbols.start, self._line, symbols.lines(starts, self.alphabet.width))
        self._last = int(values[-1:].astype(np.int64)[0])
        surprise = (length - 1) * self._surprises[min(symbol, len(self._surprises) - 1)]
        log_wealth = instalment(start, SPREAD) + math.log(KEPT) + (1 - KEPT) * surprise
        if log_wealth > self._best[0]:
            self._best = float(log_wealth), StuckRun(symbol, length, start, int(line))
        return self._best
