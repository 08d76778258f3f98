"""What every learner does, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from rngsdp.proof.block import Block
from rngsdp.proof.witnesses.base import Witness

PROMISING = 3.0
"""The least score that is worth a stake. Noise reaches it about once in a hundred searches."""
MOST_STAKES = 3
"""For one detector after one block."""


@dataclass(frozen=True)
class Proposal:
    witness: Witness
    score: float
    """Nats that it won on the data that it learned from, less the log of how many alternatives were tried."""
    likely: bool = True
    """Found in the words as they are most likely meant, where its description will make most sense."""


class Learner(ABC):
    """Keeps state between calls, and can be pickled."""

    def __init__(self) -> None:
        self.spent = 0.0
        """Work done so far. It is counted from the sizes of a search, in units of about a microsecond."""
        self.bytes_seen = 0

    @abstractmethod
    def learn(self, block: Block, work: float) -> list[Proposal]:
        """Spend about `work` on the stream up to the end of `block`. What is left over is kept for the next call."""


def worth_a_stake(proposals: Iterable[Proposal]) -> list[Witness]:
    promising = [proposal for proposal in proposals if proposal.score >= PROMISING]
    promising.sort(key=lambda proposal: (not proposal.likely, -proposal.score))
    return [proposal.witness for proposal in promising[:MOST_STAKES]]
