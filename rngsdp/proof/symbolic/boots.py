"""Bets on an input that is successive boots of a device, each `alphabet.boot` symbols long."""

from typing import NamedTuple

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.proof.symbolic.base import SymbolWitness
from rngsdp.proof.symbolic.bets import rate_bet
from rngsdp.proof.symbolic.classes import Classes
from rngsdp.proof.symbolic.duplicates import Duplicates, DuplicateWitness
from rngsdp.proof.symbolic.tallies import Tally

MOST_CELLS = 1 << 18
MOST_COMPARED = 1 << 20
"""So many symbols at the start of a boot are compared with those of the boot before."""


def places_of(symbols: Symbols, boot: int) -> np.ndarray:
    """Where each symbol stands in its boot."""
    return np.arange(symbols.start, symbols.start + len(symbols.values)) % boot


class BootTally(Tally):
    """The context is the place in the boot, for as many of the first places as the table holds."""

    def __init__(self, alphabet: Alphabet, name: str, classes: Classes) -> None:
        self.classes, self.places = classes, min(alphabet.boot, MOST_CELLS // classes.count)
        super().__init__(alphabet, name, self.places, classes.low, classes.high)

    def sample(self, symbols: Symbols) -> Symbols:
        return symbols

    def cells(self, symbols: Symbols) -> np.ndarray:
        places = places_of(symbols, self.alphabet.boot)
        kept = places < self.places
        return places[kept] * self.classes.count + self.classes.of(symbols.values[kept])


class Agreement(NamedTuple):
    hits: int
    trials: int
    expected: float
    places: int
    """How many of the first places were compared."""


class AgreementWitness(SymbolWitness):
    """Bets that a symbol is in the same class as the one at its place in the boot before.

    There is a bet on the first 1, 2, 4, ... places, since a source may come right as it warms up.
    """

    detector = "repeat"

    def __init__(self, alphabet: Alphabet, name: str, classes: Classes) -> None:
        super().__init__(alphabet, name)
        self.classes, self.places = classes, min(alphabet.boot, MOST_COMPARED)
        self._recent = np.zeros(0, np.int64)
        self._sums = np.zeros((4, (self.places - 1).bit_length() + 1))
        """Hits, trials, and the least and most hits to expect, by the bit length of the place."""

    def take(self, symbols: Symbols) -> tuple[float, Agreement]:
        places = places_of(symbols, self.alphabet.boot)
        kept = places < self.places
        classes = np.concatenate([self._recent, self.classes.of(symbols.values[kept])])
        self._recent = classes[-self.places :].copy()
        earlier, later = classes[: -self.places], classes[self.places :]
        bands = np.frexp(places[kept][np.count_nonzero(kept) - len(later) :])[1]
        amounts = (earlier == later, None, self.classes.low[earlier], self.classes.high[earlier])
        self._sums += [np.bincount(bands, amount, self._sums.shape[1]) for amount in amounts]
        hits, trials, low, high = self._sums.cumsum(axis=1)
        log_wealth, band = rate_bet(hits, trials, low / np.maximum(trials, 1), high / np.maximum(trials, 1))
        return log_wealth, Agreement(int(hits[band]), int(trials[band]), high[band], min(1 << band, self.places))


class SameStartWitness(DuplicateWitness):
    """Compares the start of each boot with those of all earlier boots."""

    def __init__(self, alphabet: Alphabet, name: str, width: int) -> None:
        super().__init__(alphabet, name, width)
        self._waiting = np.zeros(0, np.uint8)
        self._taken = 0

    def take(self, symbols: Symbols) -> tuple[float, Duplicates]:
        kept = symbols.values[places_of(symbols, self.alphabet.boot) < self.width]
        starts = np.concatenate([self._waiting, kept])
        whole = len(starts) // self.width * self.width
        rows = Symbols(starts[:whole], self._taken)
        self._waiting, self._taken = starts[whole:], self._taken + whole
        return super().take(rows)
