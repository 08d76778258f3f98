"""Tables that count classes of symbols, alone or given something earlier."""

import math
from abc import abstractmethod

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.proof.symbolic.bets import dirichlet_bet, rate_bet
from rngsdp.proof.symbolic.classes import Classes, Stretches, quantile_starts, tail_starts
from rngsdp.proof.symbolic.counting import CountingWitness


class Tally(CountingWitness):
    """Counts [context, class]. Half of the stake is on single cells, and half on all at once.

    Given its context and all earlier rows, a class has a probability between `low` and `high`.
    """

    independent = True
    """Whether it has that probability given all that was counted before it, in other contexts too."""

    def __init__(
        self, alphabet: Alphabet, name: str, contexts: int, low: np.ndarray, high: np.ndarray, thorough: bool = False
    ) -> None:
        super().__init__(alphabet, name, thorough)
        self.low, self.high = (np.array(np.broadcast_to(one, (contexts, one.shape[-1]))) for one in (low, high))

    @abstractmethod
    def cells(self, symbols: Symbols) -> np.ndarray:
        """context * classes + class, for each observation."""

    def count(self, symbols: Symbols) -> np.ndarray:
        return np.bincount(self.cells(symbols).ravel(), minlength=self.low.size).reshape(self.low.shape)

    def bet(self, counts: np.ndarray) -> tuple[float, int, bool]:
        single, cell = rate_bet(counts, counts.sum(axis=1, keepdims=True), self.low, self.high)
        diffuse = dirichlet_bet(counts, self.low, self.high, self.independent)
        return max(single, diffuse) - math.log(2), cell, diffuse > 2 * max(single, 0)


class ClassTally(Tally):
    """Also fair without replacement: by Maclaurin's inequality, a row then pays no more on average than with it."""

    def __init__(self, alphabet: Alphabet, name: str, classes: Classes, thorough: bool = False) -> None:
        super().__init__(alphabet, name, 1, classes.low, classes.high, thorough)
        self.classes = classes

    def cells(self, symbols: Symbols) -> np.ndarray:
        return self.classes.of(symbols.values)


class SpareTally(ClassTally):
    def cells(self, symbols: Symbols) -> np.ndarray:
        assert symbols.detail is not None
        return self.classes.of(symbols.detail)


class PlaceTally(Tally):
    """The context is the place in the row. Places that depend on each other share a stake."""

    def __init__(self, alphabet: Alphabet, name: str, classes: Classes, most_places: int) -> None:
        width = alphabet.width
        self.places = (
            np.arange(width) if width <= most_places else np.r_[: most_places // 2, width - most_places // 2 : width]
        )
        super().__init__(alphabet, name, len(self.places), classes.low, classes.high)
        self.classes, self.independent = classes, alphabet.order == "independent"

    def cells(self, symbols: Symbols) -> np.ndarray:
        rows = symbols.rows(self.alphabet.width)[:, self.places]
        return self.classes.of(rows) + np.arange(len(self.places)) * self.classes.count


class SequelTally(Tally):
    """The context is the classes of the independent symbols at some lags."""

    detector = "difference"

    def __init__(self, alphabet: Alphabet, name: str, classes: Classes, lags: tuple[int, ...]) -> None:
        super().__init__(alphabet, name, classes.count ** len(lags), classes.low, classes.high)
        self.classes, self.lags = classes, lags

    def cells(self, symbols: Symbols) -> np.ndarray:
        classes, reach = self.classes.of(symbols.values), max(self.lags)
        count = max(len(classes) - reach, 0)
        cells = np.zeros(count, np.int64)
        for lag in (*sorted(self.lags, reverse=True), 0):
            cells = cells * self.classes.count + classes[reach - lag : reach - lag + count]
        return cells


class ThresholdWitness(CountingWitness):
    """Bets on how many symbols lie below each of many edges, from each edge on, or in two matching tails.

    Each is a bet on one event, so Maclaurin's inequality covers draws without replacement here too.
    """

    def __init__(self, alphabet: Alphabet, name: str, counted: Alphabet | None = None) -> None:
        """`counted` is the alphabet of what a subclass counts in place of the symbols."""
        super().__init__(alphabet, name, thorough=alphabet.masses is not None)
        counted = counted or alphabet
        self.classes = classes = Stretches(counted, quantile_starts(counted, 100) + tail_starts(counted))
        below, above = self._sums(classes.masses)
        lower, upper = (np.flatnonzero(side[1:-1] <= 0.5) + 1 for side in (below, above))
        matching = np.minimum(np.searchsorted(-above, -below[lower] * 1.01), classes.count)
        self.ends = np.array(
            [(0, edge) for edge in upper]
            + [(edge, classes.count) for edge in lower]
            + [pair for pair in zip(lower, matching, strict=True) if pair[0] < pair[1] < classes.count]
        ).T
        """Each event is that a class lies below the first of these edges, or from the second on."""
        self.chances = below[self.ends[0]] + above[self.ends[1]]
        self._slack = classes.slack[self.ends].sum(axis=0)

    @staticmethod
    def _sums(amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Below each edge and from it on. Each tail is summed from its own end, which keeps its precision."""
        return np.append(0, np.cumsum(amounts)), np.append(np.cumsum(amounts[::-1])[::-1], 0)

    def count(self, symbols: Symbols) -> np.ndarray:
        return np.bincount(self.classes.of(symbols.values), minlength=self.classes.count)

    def hits(self, counts: np.ndarray) -> np.ndarray:
        below, above = self._sums(counts)
        return below[self.ends[0]] + above[self.ends[1]]

    def bet(self, counts: np.ndarray) -> tuple[float, int, bool]:
        low, high = np.maximum(self.chances - self._slack, 0), np.minimum(self.chances + self._slack, 1)
        return *rate_bet(self.hits(counts), counts.sum(), low, high), False


class StepWitness(ThresholdWitness):
    """The same for the step from each symbol to the next, modulo their number. It is uniform if they are."""

    detector = "difference"

    def count(self, symbols: Symbols) -> np.ndarray:
        values = symbols.values.astype(np.uint64, copy=False)
        steps = values[1:] - values[:-1] + (values[1:] < values[:-1]) * np.uint64(self.alphabet.size % 2**64)
        return super().count(Symbols(steps))
