"""What every witness on symbols does."""

from abc import abstractmethod
from typing import Any

from rngsdp.expectations.symbols import Alphabet, Symbols
from rngsdp.proof.block import Block
from rngsdp.proof.witnesses.base import Witness

RUINED = -1e3
"""Stands for a wealth of 0, in nats. No false-alarm bound that a float can hold notices the difference."""


class SymbolWitness(Witness):
    detector = "frequency"

    def __init__(self, alphabet: Alphabet, name: str) -> None:
        """`name` is stored in users' files, and never changes."""
        self.alphabet, self.name = alphabet, name
        self.log_wealth = 0.0
        self.log_best = RUINED
        self.telling: Any = None
        """What it had seen when its wealth was highest. Reports describe that."""

    @property
    def key(self) -> str:
        return self.name

    @abstractmethod
    def take(self, symbols: Symbols) -> tuple[float, Any]:
        """The log of its wealth after these further symbols, and what a report needs to know of them."""

    def score(self, block: Block) -> float:
        if block.symbols is None or not len(block.symbols.values):
            return 0.0
        before, (log_wealth, seen) = self.log_wealth, self.take(block.symbols)
        self.log_wealth = max(log_wealth, RUINED)
        if self.log_wealth > self.log_best:
            self.log_best, self.telling = self.log_wealth, seen
        return self.log_wealth - before

    def to_data(self) -> dict[str, Any]:
        return {"name": self.name}
