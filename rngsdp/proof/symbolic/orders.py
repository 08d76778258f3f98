"""Bets on rows that are drawn without replacement. `Symbols.detail` is their Lehmer code."""

import math
from itertools import pairwise

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.proof.symbolic.bets import rate_bet
from rngsdp.proof.symbolic.counting import CountingWitness
from rngsdp.proof.symbolic.tallies import Tally, ThresholdWitness

ORDER_EVENTS = ("rise", "successor", "predecessor", "fixed point")


def _code(symbols: Symbols, width: int) -> np.ndarray:
    assert symbols.detail is not None
    return symbols.detail.reshape(-1, width).astype(np.int64)


class OrderWitness(CountingWitness):
    """Counts [event, (hits, trials, summed chances)]. Each chance is exact, given the row so far."""

    detector = "difference"

    def count(self, symbols: Symbols) -> np.ndarray:
        size, width = self.alphabet.size, self.alphabet.width
        rows, code = symbols.rows(width).astype(np.int64), _code(symbols, width)
        left = float(size) - np.arange(width)
        order = np.argsort(rows, axis=1)
        touching = np.diff(np.take_along_axis(rows, order, axis=1)) == 1
        higher_gone, lower_gone = rows == size - 1, rows == 0
        for gone, here, there in (
            (higher_gone, order[:, :-1], order[:, 1:]),
            (lower_gone, order[:, 1:], order[:, :-1]),
        ):
            np.put_along_axis(gone, here, np.take_along_axis(gone, here, axis=1) | (touching & (there < here)), axis=1)
        steps = np.diff(rows)
        events = [
            (steps > 0, 1 - code[:, :-1] / left[1:]),
            (steps == 1, ~higher_gone[:, :-1] / left[1:]),
            (steps == -1, ~lower_gone[:, :-1] / left[1:]),
        ]
        if size == width:
            events.append((rows == np.arange(width), (order >= np.arange(width)) / left))
        return np.array([(hits.sum(), np.count_nonzero(chances), chances.sum()) for hits, chances in events])

    def bet(self, counts: np.ndarray) -> tuple[float, int, bool]:
        hits, trials, expected = counts.T
        chances = expected / np.maximum(trials, 1)
        return *rate_bet(hits, trials, chances * (1 - 1e-12), chances * (1 + 1e-12)), False


class RiseWitness(ThresholdWitness):
    """How many symbols of a row are followed by a higher one. The Eulerian numbers give its distribution."""

    detector = "difference"

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        masses = np.ones(1)
        for length in range(2, alphabet.width + 1):
            rises = np.arange(length)
            masses = (np.append(masses, 0) * (rises + 1) + np.append(0, masses) * (length - rises)) / length
        super().__init__(alphabet, name, Alphabet(alphabet.width, str, masses))

    def count(self, symbols: Symbols) -> np.ndarray:
        rows = symbols.rows(self.alphabet.width)
        return super().count(Symbols((rows[:, 1:] > rows[:, :-1]).sum(axis=1)))


class RankTally(Tally):
    """The digits of the code by place, in a few classes. They are independent, so a thinly spread bias adds up."""

    CLASSES, PLACES = 8, 64

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        self._places = min(alphabet.width, self.PLACES)
        lefts = [alphabet.size - place for place in range(self._places)]
        self._units = np.array([-(-left // self.CLASSES) for left in lefts])
        masses = np.array(
            [
                [min(max(left - index * unit, 0), unit) / left for index in range(self.CLASSES)]
                for left, unit in zip(lefts, self._units.tolist(), strict=True)
            ]
        )
        super().__init__(alphabet, name, self._places, masses, masses)

    def cells(self, symbols: Symbols) -> np.ndarray:
        code = _code(symbols, self.alphabet.width)[:, : self._places]
        return code // self._units + np.arange(self._places) * self.CLASSES


class ArrangementTally(Tally):
    """Every possible row, in lexical order."""

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        count = math.perm(alphabet.size, alphabet.width)
        super().__init__(alphabet, name, 1, np.full(count, 1 / count), np.full(count, 1 / count))
        self.radices = tuple(range(alphabet.size, alphabet.size - alphabet.width, -1))

    def cells(self, symbols: Symbols) -> np.ndarray:
        return np.asarray(np.ravel_multi_index(tuple(_code(symbols, self.alphabet.width).T), self.radices))


class ParityTally(Tally):
    """Whether a permutation is even or odd."""

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        super().__init__(alphabet, name, 1, np.full(2, 0.5), np.full(2, 0.5))

    def cells(self, symbols: Symbols) -> np.ndarray:
        return _code(symbols, self.alphabet.width).sum(axis=1) % 2


class NeighbourTally(Tally):
    """How many pairs of consecutive symbols a draw holds, in any order."""

    detector = "difference"

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        n, k = alphabet.size, alphabet.width
        ways = math.comb(n, k)
        masses = np.array([math.comb(k - 1, pairs) * math.comb(n - k + 1, k - pairs) / ways for pairs in range(k)])
        super().__init__(alphabet, name, 1, masses, masses)

    def cells(self, symbols: Symbols) -> np.ndarray:
        return (np.diff(np.sort(symbols.rows(self.alphabet.width), axis=1)) == 1).sum(axis=1)


class SpanTally(Tally):
    """How far apart the lowest and highest symbols of a draw are, in a few classes."""

    detector = "difference"
    CLASSES = 16

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        n, k = alphabet.size, alphabet.width
        self.edges = sorted({k - 1 + (n - k + 1) * index // self.CLASSES for index in range(self.CLASSES + 1)})
        # A draw spans less than d if its lowest value has the other k - 1 among the d - 1 above it.
        ways = [(n - d) * math.comb(d - 1, k - 1) + math.comb(d, k) for d in self.edges]
        masses = np.array([(more - fewer) / ways[-1] for fewer, more in pairwise(ways)])
        super().__init__(alphabet, name, 1, masses, masses)

    def cells(self, symbols: Symbols) -> np.ndarray:
        spans = np.ptp(symbols.rows(self.alphabet.width), axis=1).astype(np.int64)
        return np.searchsorted(self.edges, spans, "right") - 1
