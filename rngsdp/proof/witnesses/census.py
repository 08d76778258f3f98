"""Bets on uneven bytes without being told how, so that gross faults are caught in the very block where they begin."""

import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel
from rngsdp.proof.block import Block
from rngsdp.proof.witnesses.base import Witness

BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(np.float64)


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
        self.most_telling = (-math.inf, np.zeros((8, 256), np.int64))
        """The highest score of any block, and that block's byte counts."""

    @property
    def key(self) -> str:
        return "census"

    def score(self, block: Block) -> float:
        counts = block.byte_counts
        lanes = np.vstack([counts.reshape(2, 4, 256).sum(axis=0), counts.sum(axis=0)])
        ones = ones_by_bit(counts)
        bits = np.stack([ones, counts[0].sum() - ones], axis=1)
        parts = [_log_mixture(lanes, 2.0), _log_mixture(bits, 1 / 64), _log_mixture(bits.sum(axis=0)[None], 1 / 64)]
        log_e = float(np.logaddexp.reduce(parts)) - math.log(len(parts))
        self.most_telling = max(self.most_telling, (log_e, counts), key=lambda pair: pair[0])
        return log_e


def ones_by_bit(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """How often each bit is 1, from the counts of each byte of a word."""
    return (counts @ BITS_OF_BYTES).astype(np.int64).ravel()
