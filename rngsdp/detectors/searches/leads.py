"""What a search gives back."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import Witness
from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.witnesses.table import TableWitness

PROMISING = 3.0
"""The least score that is worth a stake. Noise reaches it about once in a hundred searches."""


@dataclass(frozen=True)
class Lead:
    score: float
    """Nats that it won on the data searched, less the log of how many alternatives were tried."""
    train: Callable[[], Witness]
    likely: bool = True
    """Found in the words as they are most likely meant, where its description will make most sense."""


def table_lead(score: float, lens: Callable[[], Lens], sample: Block, solved: bool = False) -> Lead:
    """Nothing is built unless the lead is followed."""

    def train() -> Witness:
        built = lens()
        return TableWitness.trained(built, built.counts(sample), solved)

    return Lead(score, train)


def counted_lead(score: float, lens: Callable[[], Lens], counts: NDArray[np.int64]) -> Lead:
    return Lead(score, lambda: TableWitness.trained(lens(), np.atleast_2d(counts)))


def strongest(leads: Iterable[Lead | None]) -> Lead | None:
    return max(filter(None, leads), key=lambda lead: lead.score, default=None)


def bias_nats(ones: float, trials: float) -> float:
    """The log likelihood ratio of a coin's observed bias against fairness."""
    return sum(count * math.log(2 * count / trials) for count in (ones, trials - ones) if count > 0)
