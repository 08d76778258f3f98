"""A detector's part in one audit: its search, its purse and its rejection rate."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rngsdp.detectors import DETECTORS
from rngsdp.detectors.base import Detector, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.saved import load_witness
from rngsdp.errors import RngsdpError
from rngsdp.proof.evidence import Purse

RATED_EVERY = 32 << 20
"""Past this many bytes, only one block in this many is rated."""


@dataclass
class Row:
    purse: Purse
    rejections: dict[float, int]
    """At each alpha."""
    detector: Detector | None = None
    replayed: Witness | None = None
    images: int = 0
    scored: int = 0

    @property
    def is_awaited(self) -> bool:
        return self.detector is not None and self.images < self.detector.awaited

    def rate(self, block: Block) -> None:
        """Count the fresh images that the witness chosen before this block rejects."""
        witness = self.detector.best if self.detector else self.replayed
        if witness and (block.start < RATED_EVERY or not block.start % RATED_EVERY):
            p_values = witness.p_values(block)
            self.images += len(p_values)
            for alpha in self.rejections:
                self.rejections[alpha] += int(np.count_nonzero(p_values <= alpha))

    def studies(self, block: Block) -> list[Callable[[], None]]:
        return self.detector.studies(block) if self.detector else []

    def learn(self, block: Block) -> None:
        if self.detector:
            self.purse.admit(self.detector.learn(block), block.stop)


def learning_rows(chosen: tuple[str, ...], layout: Layout, alphas: tuple[float, ...]) -> list[Row]:
    """The chosen detectors, or all, with equal shares of the stakes."""
    names = [name for name in DETECTORS if name in (chosen or DETECTORS)]
    rows = []
    for name in names:
        detector = pkgutil.resolve_name(DETECTORS[name].location)(layout)
        rows.append(Row(Purse(name, 1 / len(names), detector.opening()), dict.fromkeys(alphas, 0), detector))
    return rows


def replaying_rows(witnesses: list[dict[str, Any]], layout: Layout, alpha: float) -> list[Row]:
    """Saved witnesses, with equal stakes."""
    if not witnesses:
        raise RngsdpError("there is no witness to replay")
    by_detector: dict[str, list[Witness]] = {}
    for saved in witnesses:
        name, witness = load_witness(saved, layout)
        by_detector.setdefault(name, []).append(witness)
    rows = []
    for name, group in by_detector.items():
        purse = Purse(name, len(group) / len(witnesses), [])
        purse.hold(group)
        rows.append(Row(purse, {alpha: 0}, replayed=group[0]))
    return rows
