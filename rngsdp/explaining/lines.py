"""Explains a witness that follows a swinging or wandering bias."""

import math

from rngsdp.explaining.base import Explanation
from rngsdp.explaining.lens_wording import bit_names, sentence
from rngsdp.proof.witnesses.line import LineWitness


class LineExplanation(Explanation[LineWitness]):
    @property
    def swings(self) -> bool:
        """With less than a few periods in memory, it follows a wandering bias."""
        return self.witness.frequency * self.witness.memory > 3

    @property
    def lanes(self) -> int:
        return self.witness.lens.view.lanes(self.witness.lens.readout.mask)

    @property
    def precedence(self) -> float:
        """A swing shows as correlation at many lags, but a steady bias shows as drift."""
        return 0.5 if self.swings else -1.0

    def describe(self) -> str:
        line, view, mask = self.witness, self.witness.lens.view, self.witness.lens.readout.mask
        units = "words" if view.width > 1 else "bytes"
        rms = 50 * math.sqrt(max(line.power[0], 0) / max(line.power[1], 1))
        bits = "" if mask == view.ones else f"{bit_names(mask, view.filler(self.layout))} of "
        if self.swings:
            size = rms * (1 if line.frequency == 0.5 else math.sqrt(2))
            change = f"swings by {size:.2g} points, with a period of {1 / line.frequency:.6g} {units}"
        else:
            change = f"drifts by {rms:.2g} points (rms) over some {line.memory:,.0f} {units}"
        return sentence(f"the share of ones in {bits}x[t] {change}", view, self.layout)
