"""Makes witnesses from what a search has found."""

import numpy as np
from numpy.typing import NDArray

from rngsdp.learners.templates import CAUTION, fit_template
from rngsdp.proof.block import Block
from rngsdp.proof.lenses.lens import Lens
from rngsdp.proof.lenses.mixes import Sum, Xor
from rngsdp.proof.lenses.readouts import Parity, Range, Weight
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.line import LONGEST_MEMORY, LineWitness
from rngsdp.proof.witnesses.table import TableWitness

SLACK = 0.25
"""The share of misses that a recurrence may show: a truncated one has tails, and any may start or end in a block."""


def trained_table(lens: Lens, counts: NDArray[np.int64], solved: bool = False) -> TableWitness:
    """A lens that was `solved` for, not picked from many, is a recurrence even if some counts are against it."""
    ratios = fit_template(counts, lens.null, ordered=isinstance(lens.readout, Weight))
    witness = TableWitness(lens, ratios, recurrence=is_recurrence(lens, counts, SLACK if solved else 0))
    witness.telling = counts  # until it has won on fresh ones
    return witness


def expecting_table(lens: Lens, ratios: NDArray[np.float64]) -> TableWitness:
    """With a template that a search has worked out for itself."""
    return TableWitness(lens, (1 - CAUTION) * np.atleast_2d(ratios) + CAUTION, recurrence=False)


def trained_line(sample: Block, view: View, mask: int, frequency: float, memories: list[float]) -> LineWitness:
    """With the memory and the trust that do best on `sample`."""
    trials = []
    for memory in np.clip(memories, 2, LONGEST_MEMORY / view.width).tolist():
        _, won, staked = LineWitness(view, mask, frequency, memory).track(sample, np.zeros(0))[0]
        trust = min(max(won / (staked or 1), 0.05), 1.0)
        trials.append((trust * won - trust**2 * staked / 2, memory, trust))
    return LineWitness(view, mask, frequency, *max(trials)[1:])


def is_recurrence(lens: Lens, counts: NDArray[np.int64], slack: float) -> bool:
    """A parity of several bits, or the leading bits of a sum of several words, wrong in at most `slack` of cases."""
    mix, readout, bits = lens.mix, lens.readout, lens.view.bits
    if lens.shape[0] > 1:
        return False
    if isinstance(mix, Xor) and isinstance(readout, Parity):
        several = sum(mask.bit_count() for mask in mix.inputs(readout.mask, bits).values()) > 1
        return bool(several and counts.min() <= slack * counts.sum())
    summed = isinstance(mix, Sum) and len(mix.taps) > 1 and isinstance(readout, Range) and readout.mask >> bits - 1
    return bool(summed and counts[0, 0] <= slack * counts.sum())
