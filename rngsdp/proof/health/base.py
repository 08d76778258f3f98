"""What every witness of local faults does."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rngsdp.proof.block import Block, Layout
from rngsdp.proof.symbolic.base import RUINED
from rngsdp.proof.witnesses.base import Witness

REACH = 1 << 16
"""Bytes in the longest window and the longest lag. Each scan takes in at least this much of the past."""
SPREAD = 1 << 20
"""The first so many places share half of the stake."""
NOTABLE = 12.0
"""Nats. A less surprising stretch has won less than its stake cost."""


class Fault(NamedTuple):
    log_wealth: float
    start: int
    stop: int
    """Stream positions, in bytes."""
    lag: int = 0
    """Of a repeat: how far back its bytes came before."""
    value: int = 0
    hits: int = 0
    trials: int = 0
    lane: tuple[int, int] | None = None
    """Of a stuck bit: which one, and of how many."""

    def is_continued_by(self, later: "Fault") -> bool:
        is_alike = bool(self.lag or self.lane) and (self.lag, self.lane) == (later.lag, later.lane)
        return is_alike and self.start <= later.start < self.stop


def log_winnings(surprise: np.ndarray, place: np.ndarray, choices: float | np.ndarray) -> np.ndarray:
    """Of the bet at each place, one of `choices` there, on an event with a chance of at most p = exp(-surprise).

    It pays 1 / (p (1 - log p)^2), which has mean 1 for a uniform p. The stakes of all places sum to 1.
    """
    stake = np.log(SPREAD / choices) - 2 * np.log(place + SPREAD + 1.0)
    return np.where(surprise < 1, RUINED, stake + surprise - 2 * np.log1p(surprise))


def count_surprise(hits: np.ndarray, trials: int, chance: float) -> np.ndarray:
    """Minus the log of Chernoff's bound on a binomial count at least this far out, on its side of the mean."""
    misses = trials - hits
    above = hits * np.log(np.maximum(hits, 1) / (trials * chance))
    return above + misses * np.log(np.maximum(misses, 1) / (trials * (1 - chance)))


def counted_bits(data: NDArray[np.uint8], layout: Layout) -> NDArray[np.uint8]:
    """Whole words, with the audit's own noise set to 0."""
    if not layout.filler:
        return data
    return (data.view(f"<u{(layout.word or 8) // 8}") >> layout.filler << layout.filler).view(np.uint8)


class HealthWitness(Witness):
    """It is staked once, at the start."""

    detector: str

    def __init__(self) -> None:
        self.fault = Fault(RUINED, 0, 0)
        """The best bet so far."""
        self.scanned = 0
        self._log_wealth = 0.0

    @property
    def key(self) -> str:
        return type(self).__name__

    @abstractmethod
    def scan(self, data: NDArray[np.uint8], origin: int, layout: Layout) -> Fault | None:
        """The best bet within `data`, which starts at the stream position `origin`, a multiple of REACH."""

    def worst(self, block: Block) -> Fault:
        """The best bet so far, these bytes included. It changes nothing."""
        origin = max((block.start - REACH) // REACH * REACH, -(-block.origin // REACH) * REACH)
        found = self.scan(counted_bits(block.data[origin - block.origin :], block.layout), origin, block.layout)
        if found and self.fault.is_continued_by(found):
            longer = max(found.log_wealth, self.fault.log_wealth)
            return self.fault._replace(log_wealth=longer, stop=max(found.stop, self.fault.stop))
        return found if found and found.log_wealth > self.fault.log_wealth else self.fault

    def foresee(self, block: Block) -> float:
        """What `score` would return."""
        return self.worst(block).log_wealth - self._log_wealth

    def score(self, block: Block) -> float:
        self.fault, self.scanned = self.worst(block), block.stop
        before, self._log_wealth = self._log_wealth, self.fault.log_wealth
        return self._log_wealth - before
