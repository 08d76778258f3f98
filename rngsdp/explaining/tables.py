"""Explains a witness that is a lens and a table."""

import numpy as np

from rngsdp.explaining.base import ALL_LANES, Explanation
from rngsdp.explaining.lens_wording import describe
from rngsdp.learners.training import SLACK, is_recurrence
from rngsdp.learners.views import likely_views
from rngsdp.proof.lenses.mixes import Sum, Xor
from rngsdp.proof.lenses.readouts import Parity
from rngsdp.proof.witnesses.table import TableWitness
from rngsdp.result import Kind, Picture

TALLEST_FIELD = 32


class TableExplanation(Explanation[TableWitness]):
    @property
    def kind(self) -> Kind:
        table = self.witness
        return "algebraic" if table.recurrence and is_recurrence(table.lens, table.telling, SLACK) else "statistical"

    @property
    def precedence(self) -> float:
        """A recurrence first: one on whole words, then one on words as the user declared them, then the shortest."""
        lens = self.witness.lens
        is_likely = lens.view in likely_views(self.layout)
        if self.kind == "statistical":
            return (is_likely or self.is_marginal) / 4
        is_sum = isinstance(lens.mix, Sum)
        terms = sum(1 if is_sum else tap[-1].bit_count() for tap in lens.mix.taps)
        return (4 if is_sum else 1) + is_likely / 2 + 1 / (2 + terms + lens.reach / 4)

    @property
    def is_marginal(self) -> bool:
        return not self.witness.lens.reach

    @property
    def lanes(self) -> int:
        """Only a fault of single bits, or of a plain field, can be told apart from others."""
        view, mix, mask = self.witness.lens.view, self.witness.lens.mix, self.witness.lens.readout.mask
        if isinstance(mix, Xor) and isinstance(self.witness.lens.readout, Parity):
            masks = set(mix.inputs(mask, view.bits).values())
            single = len(masks) == 1 and min(masks).bit_count() == 1
            return view.lanes(min(masks)) if single and self.kind == "statistical" else ALL_LANES
        return view.lanes(mask) if len(mix.taps) == 1 else ALL_LANES

    def describe(self) -> str:
        return describe(self.witness.lens, self.witness.telling, self.layout, self.kind == "algebraic")

    def pictures(self) -> list[Picture]:
        ratios = np.exp(self.witness.log_ratios[np.abs(self.witness.log_ratios).sum(axis=1).argmax()])
        template = ratios.reshape(min(len(ratios), 256), -1).mean(axis=1)
        pictures = [Picture("template", "template", (tuple(template.tolist()),))]
        if self.witness.lens.reach < TALLEST_FIELD:
            pictures.insert(0, Picture("field", "bits that the lens reads", self._field()))
        return pictures

    def _field(self) -> tuple[tuple[float, ...], ...]:
        lens, bits = self.witness.lens, np.arange(self.witness.lens.view.bits)
        field = np.zeros((lens.reach + 1, len(bits)))
        for back in (0, *lens.given):
            if isinstance(lens.mix, Sum):
                for lag, factor in lens.mix.taps:
                    field[lag + back] = 1.0 if factor > 0 else -1.0
            else:
                for lag, mask in lens.mix.inputs(lens.readout.mask, len(bits)).items():
                    field[lag + back] = [mask >> bit & 1 for bit in bits.tolist()]
        return tuple(map(tuple, field[::-1, lens.view.filler(self.layout) :].tolist()))
