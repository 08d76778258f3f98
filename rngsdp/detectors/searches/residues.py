"""Linear relations modulo 3. Adding and rotating both nearly keep a word's residue, as 3 divides 2^w - 1."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import plain_lens
from rngsdp.detectors.lenses.readouts import Residue
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.leads import Lead
from rngsdp.detectors.witnesses.table import TableWitness
from rngsdp.jit import kernel

SPAN = 8
CELLS = 3**SPAN
TURNS = np.exp(2j * np.pi / 3 * np.arange(3))


@kernel
def _count_runs(residues: NDArray[np.uint8], counts: NDArray[np.int64]) -> None:
    """Of each SPAN successive residues, read as a number in base 3 with the newest lowest."""
    run = 0
    for t in range(len(residues)):
        run = 3 * run + residues[t] - (CELLS * residues[t - SPAN] if t >= SPAN else 0)
        counts[run] += t >= SPAN - 1


def residue_relation(sample: Block, view: View) -> Lead:
    readout, counts = Residue(view.ones), np.zeros(CELLS, np.int64)
    _count_runs(readout.read(view.words(sample)), counts)
    total = int(counts.sum())
    spectrum = np.fft.fftn(counts.reshape((3,) * SPAN) - total * math.prod(np.ix_(*[readout.null()] * SPAN)))[..., 1]
    factors = np.unravel_index(np.abs(spectrum).argmax(), spectrum.shape)
    size = complex(spectrum[factors]) / total
    taps = {SPAN - 1 - age: int(factor) for age, factor in enumerate(factors) if factor}
    return Lead(total * abs(size) ** 2 - math.log(spectrum.size) - 2, partial(_witness, view, taps, size))


def _witness(view: View, taps: dict[int, int], size: complex) -> TableWitness:
    """For a sum of the newest residue and `factor` times that `lag` before, whose unit vector has mean `size`."""
    lens = plain_lens(view, Residue(view.ones), tuple(sorted(taps)))
    waves = np.ix_(*(TURNS**factor for factor in (*taps.values(), 1)))
    return TableWitness.expecting(lens, np.maximum(1 + 2 * np.real(size * math.prod(waves)), 0).reshape(lens.shape))
