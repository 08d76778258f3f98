"""Bets on uneven bytes without being told how, so that gross faults are caught in the very block where they begin."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import ALL_LANES, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.views import View, likely_views
from rngsdp.detectors.lenses.wording import bit_names, sentence
from rngsdp.detectors.searches.histograms import BYTES, byte_lead, count_bytes
from rngsdp.jit import kernel
from rngsdp.result import Picture

BITS_OF_BYTES = np.unpackbits(BYTES[:, None], axis=1, bitorder="little").astype(np.float64)


@kernel
def _log_mixture(rows: NDArray[np.int64], spread: float) -> float:
    """The mean, over the rows and over three Dirichlet priors, of the Bayes factor against uniform cells."""
    cells, total = rows.shape[1], -np.inf
    for row in rows:
        count = 0
        for cell in range(cells):
            count += row[cell]
        for prior in (0.5, 1 + count / cells / 16, 1 + count / cells * spread):
            log_e = count * math.log(cells) + math.lgamma(cells * prior) - math.lgamma(cells * prior + count)
            for cell in range(cells):
                log_e += math.lgamma(prior + row[cell])
            total = np.logaddexp(total, log_e - cells * math.lgamma(prior))
    return total - math.log(3 * len(rows))


class CensusWitness(Witness):
    def __init__(self) -> None:
        self.counts = np.zeros((8, 256), np.int64)
        """Of the block that was scored last."""
        self.most_telling = (-math.inf, self.counts)
        self.layout = Layout()

    @property
    def key(self) -> str:
        return "census"

    def score(self, block: Block) -> float:
        self.counts, self.layout = count_bytes(block.fresh), block.layout
        lanes = np.vstack([self.counts.reshape(2, 4, 256).sum(axis=0), self.counts.sum(axis=0)])
        ones = _ones(self.counts)
        bits = np.stack([ones, self.counts[0].sum() - ones], axis=1)
        parts = [_log_mixture(lanes, 2.0), _log_mixture(bits, 1 / 64), _log_mixture(bits.sum(axis=0)[None], 1 / 64)]
        log_e = float(np.logaddexp.reduce(parts)) - math.log(len(parts))
        self.most_telling = max(self.most_telling, (log_e, self.counts), key=lambda pair: pair[0])
        return log_e

    def p_values(self, block: Block) -> NDArray[np.float64]:
        """It bets on whole blocks, not on images."""
        return np.zeros(0)

    def _stuck(self) -> tuple[View, int, int]:
        """The shortest likely word, its bits that were always 0, and those that were always 1."""
        found = []
        for view in likely_views(self.layout) if self.layout.word else [View(1), View(2), View(4)]:
            counts = self.most_telling[1].reshape(-1, view.width, 256).sum(axis=0)
            zero, one = (_as_mask(_ones(counts) == times) for times in (0, counts[0].sum()))
            found.append((view, zero, one))
        return max(found, key=lambda stuck: (stuck[1] | stuck[2]).bit_count() / stuck[0].width)

    def _learned(self) -> Witness:
        """What the frequency search makes of the most telling block."""
        view = likely_views(self.layout)[0]
        return byte_lead(self.most_telling[1], view, Xor.of_words([0], view.bits)).train()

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

    def describe(self, layout: Layout) -> str:
        view, *stuck = self._stuck()
        claims = [
            f"{bit_names(mask, view.filler(layout))} of x[t] {'are' if mask & mask - 1 else 'is'} always {value}"
            for value, mask in enumerate(stuck)
            if mask
        ]
        return sentence(", and ".join(claims), view, layout) if claims else self._learned().describe(layout)

    def pictures(self, layout: Layout) -> list[Picture]:
        return self._learned().pictures(layout)

    def to_data(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls()


def _ones(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return (counts @ BITS_OF_BYTES).astype(np.int64).ravel()


def _as_mask(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
