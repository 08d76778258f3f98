"""The two roles: a detector searches the past, and the witnesses that it proposes bet on fresh data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block, Layout
from rngsdp.result import Kind, Picture

ALL_LANES = (1 << 64) - 1


class Witness(ABC):
    """A lens and a template, both fixed before the block that they score. The false-alarm bound rests on `score`."""

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """Names the lens. A proposal with the key of a live witness replaces it and inherits its wealth."""

    @abstractmethod
    def score(self, block: Block) -> float:
        """The natural log of an e-value: on a random stream its exponential has mean at most 1, given the past."""

    @abstractmethod
    def p_values(self, block: Block) -> NDArray[np.float64]:
        """One p-value for each of some fresh bit-images: independent and exactly uniform on a random stream.

        It may run before, during or after `score` of the same block, so it reads nothing that `score` changes.
        """

    @property
    def kind(self) -> Kind:
        return "statistical"

    @property
    def lanes(self) -> int:
        """A mask of the bit positions, modulo 64, that it predicts. Witnesses that overlap report one flaw."""
        return ALL_LANES

    @property
    def precedence(self) -> float:
        """Of the witnesses of one flaw, that with most precedence describes it: a cause comes before its symptoms.

        Below 0, it is so vague that the audit goes on searching for a while.
        """
        return 0.0

    @property
    def is_marginal(self) -> bool:
        """Whether it looks at one word at a time."""
        return False

    @abstractmethod
    def describe(self, layout: Layout) -> str:
        """What it sees, in one sentence that the generator's author can act on."""

    @abstractmethod
    def pictures(self, layout: Layout) -> list[Picture]:
        """Its receptive fields, strongest first, and its template."""

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """Plain JSON data for `from_data`."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Raises ValueError, TypeError or KeyError unless `data` makes a witness whose `score` is valid."""


class Detector(ABC):
    """A search for witnesses. It may be as greedy as it likes: that can cost power, never validity."""

    awaited: ClassVar[int] = 0
    """A failing audit reads on until this detector's rejection rate rests on this many images."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.best: Witness | None = None
        """The candidate, however weak, that measures the rejection rate on the next block; None until trained."""
        self.bytes_seen = 0
        """How much of the stream its searches have looked at."""

    def opening(self) -> list[Witness]:
        """Witnesses that need no learning. They score from the first byte and are never retired."""
        return []

    def studies(self, block: Block) -> list[Callable[[], None]]:
        """Independent searches, which run while the block is scored and so touch no witness. `learn` follows."""
        return []

    @abstractmethod
    def learn(self, block: Block) -> list[Witness]:
        """After a block has been scored, propose witnesses. Each new key spends stake, so propose few."""
