"""Explains the receptive fields of the structure detection procedure."""

import numpy as np

from rngsdp.explaining.base import Explanation
from rngsdp.explaining.lens_wording import bit_names
from rngsdp.proof.witnesses.sdp import SdpWitness
from rngsdp.result import Picture
from rngsdp.sdp.templates import MASSES, null_ratios


class SdpExplanation(Explanation[SdpWitness]):
    @property
    def lanes(self) -> int:
        grid = self.witness.grid
        return sum(1 << (at + grid.low + column) for column in self._columns() for at in range(0, 64, grid.word))

    @property
    def _energies(self) -> np.ndarray:
        """The mean square response of each field. That of noise is 1."""
        return self.witness.means**2 + self.witness.variances

    def _columns(self) -> list[int]:
        """The bits on which the fields that matter put far more than an even share of weight; failing that, all."""
        excess = np.maximum(self._energies - 1, 0) + 1e-9
        energy = (excess @ self.witness.fields**2).reshape(self.witness.grid.rows, -1).sum(axis=0)
        return np.flatnonzero(energy > 2.5 * np.median(energy)).tolist() or list(range(self.witness.grid.columns))

    def describe(self) -> str:
        grid, columns = self.witness.grid, self._columns()
        subject = f"Runs of {grid.pixels} bits form"
        if len(columns) < grid.columns:
            verb = "form" if len(columns) > 1 else "forms"
            names = bit_names(sum(1 << column for column in columns)).capitalize()
            subject = f"{names} of {grid.rows} successive {grid.columns}-bit words {verb}"
        return (
            f"{subject} patterns: the strongest receptive field"
            f"{self._rhythm()} responds with {self._energies[0]:.1f} times the energy of noise."
        )

    def _rhythm(self) -> str:
        """A clause on the strongest field, if much of it is one wave down one bit."""
        rows = self.witness.grid.rows
        power = np.abs(np.fft.rfft(self.witness.fields[0].reshape(rows, -1), 16 * rows, axis=0)) ** 2 / rows
        line, column = np.unravel_index(power.argmax(), power.shape)
        if power[line, column] < 0.2:
            return ""
        period = 16 * rows / max(int(line), 1)
        habit = "stays the same" if period > rows else "alternates" if period < 2.05 else f"has period {period:.0f}"
        return f", in which bit {column} {habit},"

    def pictures(self) -> list[Picture]:
        energies = self._energies
        shown = [j for j in range(min(6, len(energies))) if j == 0 or energies[j] > 1.5]
        fields = self.witness.fields.astype(float).round(4).reshape(len(energies), self.witness.grid.rows, -1)
        pictures = [
            Picture("field", f"field {j + 1}: energy x{energies[j]:.1f}", tuple(map(tuple, fields[j].tolist())))
            for j in shown
        ]
        ratios = null_ratios(np.exp(self.witness.templates.table[0]) * MASSES, 16)
        return [*pictures, Picture("template", "responses of field 1, low to high", (tuple(ratios.round(4).tolist()),))]
