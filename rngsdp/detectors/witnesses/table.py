"""The usual witness: a lens, and a table of how much likelier than chance each response is."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rngsdp.detectors.base import ALL_LANES, Witness
from rngsdp.detectors.block import Block, Layout
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.lenses.mixes import Sum, Xor
from rngsdp.detectors.lenses.readouts import Parity, Range, Weight
from rngsdp.detectors.lenses.wording import describe
from rngsdp.detectors.witnesses.images import MOST_RESPONSES, image_p_values
from rngsdp.detectors.witnesses.templates import fit_template
from rngsdp.result import Kind, Picture

TALLEST_FIELD = 32


class TableWitness(Witness):
    def __init__(self, lens: Lens, ratios: NDArray[np.float64], recurrence: bool) -> None:
        if ratios.shape != lens.shape or not np.all((ratios > 0) & (ratios < 1e30)):
            raise ValueError("the template does not fit the lens")
        self.lens = lens
        self.ratios = ratios
        # Whatever the table, this makes each response's ratio have mean 1 under the null.
        self.log_ratios = np.log(ratios / (ratios @ lens.null)[:, None])
        self.recurrence = recurrence
        """Whether the lens predicted the training data without fail."""
        self.seen = np.zeros(lens.shape, np.int64)
        """Counts of the fresh responses, from which it describes the flaw."""
        self.taught = self.seen

    @classmethod
    def trained(cls, lens: Lens, counts: NDArray[np.int64]) -> Self:
        ratios = fit_template(counts, lens.null, ordered=isinstance(lens.readout, Weight))
        witness = cls(lens, ratios, recurrence=_is_recurrence(lens, counts))
        witness.taught = counts
        return witness

    @property
    def key(self) -> Lens:
        return self.lens

    def score(self, block: Block) -> float:
        counts = self.lens.counts(block)
        self.seen += counts
        return float((counts * self.log_ratios).sum())

    @cached_property
    def _above(self) -> NDArray[np.float64]:
        """For each cell, the null probability of the responses that rank above it in its row."""
        order = np.argsort(-self.log_ratios, axis=1, kind="stable")
        ranked = self.lens.null[order]
        above = np.empty_like(ranked)
        np.put_along_axis(above, order, np.cumsum(ranked, axis=1) - ranked, axis=1)
        return above.ravel()

    def p_values(self, block: Block) -> NDArray[np.float64]:
        cells = self.lens.cells(block, self.lens.positions(block)[:MOST_RESPONSES])
        tied = self.lens.null[cells % len(self.lens.null)]
        return image_p_values(self._above[cells], tied, block.rng(("ties", self.lens.view, self.lens.readout)))

    @property
    def kind(self) -> Kind:
        return "algebraic" if self.recurrence and _is_recurrence(self.lens, self.seen) else "statistical"

    @property
    def clarity(self) -> float:
        """A recurrence names the cause of whatever else is seen; on whole words, it names it best."""
        if self.kind == "statistical":
            return 1.0
        return 1e3 if isinstance(self.lens.mix, Xor) else 1e4

    @property
    def lanes(self) -> int:
        if self.kind == "algebraic":
            return ALL_LANES
        mix, mask = self.lens.mix, self.lens.readout.mask
        if isinstance(mix, Xor) and isinstance(self.lens.readout, Parity):
            mask = 0
            for inputs in mix.inputs(self.lens.readout.mask, self.lens.view.bits).values():
                mask |= inputs
        return self.lens.view.lanes(mask)

    def describe(self, layout: Layout) -> str:
        return describe(self.lens, self.seen if self.seen.any() else self.taught, layout, self.kind == "algebraic")

    def pictures(self, layout: Layout) -> list[Picture]:
        ratios = np.exp(self.log_ratios[np.abs(self.log_ratios).sum(axis=1).argmax()])
        template = ratios.reshape(min(len(ratios), 256), -1).mean(axis=1)
        pictures = [Picture("template", "template", (tuple(template.tolist()),))]
        if self.lens.reach < TALLEST_FIELD:
            pictures.insert(0, Picture("field", "bits that the lens reads", self._field(layout)))
        return pictures

    def _field(self, layout: Layout) -> tuple[tuple[float, ...], ...]:
        lens, bits = self.lens, np.arange(self.lens.view.bits)
        field = np.zeros((lens.reach + 1, len(bits)))
        for back in (0, *lens.given):
            if isinstance(lens.mix, Sum):
                for lag, factor in lens.mix.taps:
                    field[lag + back] = 1.0 if factor > 0 else -1.0
            else:
                for lag, mask in lens.mix.inputs(lens.readout.mask, len(bits)).items():
                    field[lag + back] = [mask >> bit & 1 for bit in bits.tolist()]
        return tuple(map(tuple, field[::-1, lens.view.filler(layout) :].tolist()))

    def to_data(self) -> dict[str, Any]:
        ratios = [[float(f"{ratio:.8g}") for ratio in row] for row in self.ratios.tolist()]
        return {"lens": self.lens.to_data(), "ratios": ratios, "recurrence": self.kind == "algebraic"}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(Lens.from_data(data["lens"]), np.array(data["ratios"], np.float64), bool(data["recurrence"]))


def _is_recurrence(lens: Lens, counts: NDArray[np.int64]) -> bool:
    """A parity that never fails, or a sum that stays in its range but for the tails of the truncation error."""
    if lens.given or len(lens.mix.taps) < 2:
        return False
    if isinstance(lens.readout, Parity):
        return bool(counts.min() == 0)
    summed = isinstance(lens.mix, Sum) and isinstance(lens.readout, Range) and lens.readout.mask >> lens.view.bits - 1
    return bool(summed and counts[0, 0] <= 1 + 0.02 * counts.sum() and counts[0, 0] <= counts[0, 1])
