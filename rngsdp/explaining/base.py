"""What a report needs to know about a witness."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from rngsdp.proof.block import Layout
from rngsdp.proof.witnesses.base import Witness
from rngsdp.result import Kind, Picture

W = TypeVar("W", bound=Witness)
ALL_LANES = (1 << 64) - 1


class Explanation(ABC, Generic[W]):
    def __init__(self, witness: W, layout: Layout) -> None:
        self.witness, self.layout = witness, layout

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
    def describe(self) -> str:
        """What it sees, in one sentence that the generator's author can act on."""

    def pictures(self) -> list[Picture]:
        """Its receptive fields, strongest first, and its template."""
        return []
