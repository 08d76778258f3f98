"""Explains the census of bytes: by its stuck bits, or else by the simplest way in which its counts are uneven."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from rngsdp.explaining.base import ALL_LANES, Explanation
from rngsdp.explaining.lens_wording import bit_names, sentence
from rngsdp.explaining.tables import TableExplanation
from rngsdp.learners.searches.histograms import byte_lead
from rngsdp.learners.views import likely_views
from rngsdp.proof.lenses.mixes import Xor
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.census import CensusWitness, ones_by_bit
from rngsdp.proof.witnesses.table import TableWitness
from rngsdp.result import Picture


class CensusExplanation(Explanation[CensusWitness]):
    def _stuck(self) -> tuple[View, int, int]:
        """The shortest likely word, its bits that were always 0, and those that were always 1."""
        found = []
        for view in likely_views(self.layout) if self.layout.word else [View(1), View(2), View(4)]:
            counts = self.witness.most_telling[1].reshape(-1, view.width, 256).sum(axis=0)
            zero, one = (_as_mask(ones_by_bit(counts) == times) for times in (0, counts[0].sum()))
            found.append((view, zero, one))
        return max(found, key=lambda stuck: (stuck[1] | stuck[2]).bit_count() / stuck[0].width)

    def _learned(self) -> TableExplanation:
        """What the frequency learner makes of the most telling block."""
        view = likely_views(self.layout)[0]
        witness = byte_lead(self.witness.most_telling[1], view, Xor.of_words([0], view.bits)).train()
        return TableExplanation(cast(TableWitness, witness), self.layout)

    @property
    def precedence(self) -> float:
        return 3.0 if any(self._stuck()[1:]) else 0.0

    @property
    def is_marginal(self) -> bool:
        return True

    @property
    def lanes(self) -> int:
        """Beside stuck bits, even sound ones look odd to some witnesses."""
        return ALL_LANES if self.precedence else self._learned().lanes

    def describe(self) -> str:
        view, *stuck = self._stuck()
        claims = [
            f"{bit_names(mask, view.filler(self.layout))} of x[t] {'are' if mask & mask - 1 else 'is'} always {value}"
            for value, mask in enumerate(stuck)
            if mask
        ]
        return sentence(", and ".join(claims), view, self.layout) if claims else self._learned().describe()

    def pictures(self) -> list[Picture]:
        return self._learned().pictures()


def _as_mask(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
