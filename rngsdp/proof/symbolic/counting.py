"""A witness that adds up counts, both over the whole stream and over its latest stretch."""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.proof.evidence import instalment
from rngsdp.proof.symbolic.base import SymbolWitness

EXHAUSTIVE = 1 << 20
"""Up to here every symbol is counted."""
SAMPLE = 1 << 14
"""Later, this many of each block are, unless the witness is thorough."""
FIRST_RESTART = 1 << 10
GROWTH = 1.5
"""The latest stretch begins anew when the stream has grown this much."""


class Counted(NamedTuple):
    counts: np.ndarray
    cell: int
    """The index of the event that won most."""
    since: int
    """The symbol from which it counted."""
    is_diffuse: bool = False
    """Whether the bet on all cells at once won far more."""


class CountingWitness(SymbolWitness):
    """Half of the stake is on the whole stream. The rest is paid in instalments, one for each stretch."""

    def __init__(self, alphabet: Alphabet, name: str, thorough: bool = False) -> None:
        super().__init__(alphabet, name)
        self._most = SAMPLE << 5 if thorough else SAMPLE
        self._whole: np.ndarray | int = 0
        self._before: np.ndarray | int = 0
        self._since = self._restarts = 0

    @abstractmethod
    def count(self, symbols: Symbols) -> np.ndarray:
        """What these symbols add."""

    @abstractmethod
    def bet(self, counts: np.ndarray) -> tuple[float, int, bool]:
        """The log wealth from a stake of 1 on a stretch with these counts, with `cell` and `is_diffuse`."""

    def sample(self, symbols: Symbols) -> Symbols:
        """Those of a block's symbols that are counted."""
        if symbols.start < EXHAUSTIVE:
            return symbols
        width = self.alphabet.width
        return symbols.part(0, min(-(-self._most // width) * width, len(symbols.values)))

    def take(self, symbols: Symbols) -> tuple[float, Counted]:
        if symbols.start >= max(FIRST_RESTART, GROWTH * self._since):
            self._before, self._since, self._restarts = self._whole, symbols.start, self._restarts + 1
        self._whole = whole = self._whole + self.count(self.sample(symbols))
        log_wealth, cell, is_diffuse = self.bet(whole)
        best = log_wealth, Counted(whole, cell, 0, is_diffuse)
        if self._restarts:
            log_wealth, cell, is_diffuse = self.bet(latest := whole - self._before)
            if (log_wealth := log_wealth + instalment(self._restarts - 1, 8)) > best[0]:
                best = log_wealth, Counted(latest, cell, self._since, is_diffuse)
        return best[0] - math.log(2), best[1]
