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
from rngsdp.detectors.lenses.views import likely_views
from rngsdp.detectors.lenses.wording import describe
from rngsdp.detectors.witnesses.images import MOST_RESPONSES, image_p_values
from rngsdp.detectors.witnesses.templates import CAUTION, fit_template
from rngsdp.result import Kind, Picture

TALLEST_FIELD = 32
SLACK = 0.25
"""The share of misses that a recurrence may show: a truncated one has tails, and any may start or end in a block."""


class TableWitness(Witness):
    def __init__(self, lens: Lens, ratios: NDArray[np.float64], recurrence: bool) -> None:
        if ratios.shape != lens.shape or not np.all((ratios > 0) & (ratios < 1e30)):
            raise ValueError("the template does not fit the lens")
        self.lens = lens
        self.ratios = ratios
        # Whatever the table, this makes each response's ratio have mean 1 under the null.
        self.log_ratios = np.log(ratios / (ratios @ lens.null)[:, None])
        self.recurrence = recurrence
        """Whether the training data obeyed it as a recurrence."""
        self.seen = np.zeros(lens.shape, np.int64)
        """Counts of all fresh responses."""
        self.telling = self.seen
        """The counts when they had won most, or else those that it was trained on: what it describes."""
        self.most_won = 0.0
        self.native = False

    @classmethod
    def trained(cls, lens: Lens, counts: NDArray[np.int64], solved: bool = False) -> Self:
        """A lens that was `solved` for, not picked from many, is a recurrence even if some counts are against it."""
        ratios = fit_template(counts, lens.null, ordered=isinstance(lens.readout, Weight))
        witness = cls(lens, ratios, recurrence=_is_recurrence(lens, counts, SLACK if solved else 0))
        witness.telling = counts
        return witness

    @classmethod
    def expecting(cls, lens: Lens, ratios: NDArray[np.float64]) -> Self:
        """With a template that a search has worked out for itself."""
        return cls(lens, (1 - CAUTION) * np.atleast_2d(ratios) + CAUTION, recurrence=False)

    @property
    def key(self) -> tuple[Lens, bool]:
        return self.lens, self.recurrence

    def score(self, block: Block) -> float:
        counts = self.lens.counts(block)
        self.seen = self.seen + counts
        if (won := float((self.seen * self.log_ratios).sum())) > self.most_won:
            self.most_won, self.telling = won, self.seen
        self.native = self.lens.view in likely_views(block.layout)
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
        return "algebraic" if self.recurrence and _is_recurrence(self.lens, self.telling, SLACK) else "statistical"

    @property
    def precedence(self) -> float:
        """Of recurrences: one on whole words, then one on words as the user declared them, then the shortest."""
        if self.kind == "statistical":
            return 0.0
        length = len(self.lens.mix.taps) + self.lens.reach / 4
        return (1 if isinstance(self.lens.mix, Xor) else 4) + self.native / 2 + 1 / (2 + length)

    @property
    def is_marginal(self) -> bool:
        return not self.lens.reach

    @property
    def lanes(self) -> int:
        """Only a fault of single bits, or of a plain field, can be told apart from others."""
        view, mix, mask = self.lens.view, self.lens.mix, self.lens.readout.mask
        if isinstance(mix, Xor) and isinstance(self.lens.readout, Parity):
            masks = set(mix.inputs(mask, view.bits).values())
            single = len(masks) == 1 and min(masks).bit_count() == 1
            return view.lanes(min(masks)) if single and self.kind == "statistical" else ALL_LANES
        return view.lanes(mask) if len(mix.taps) == 1 else ALL_LANES

    def describe(self, layout: Layout) -> str:
        return describe(self.lens, self.telling, layout, self.kind == "algebraic")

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


def _is_recurrence(lens: Lens, counts: NDArray[np.int64], slack: float) -> bool:
    """A parity of several bits, or the leading bits of a sum of several words, wrong in at most `slack` of cases."""
    mix, readout, bits = lens.mix, lens.readout, lens.view.bits
    if lens.given:
        return False
    if isinstance(mix, Xor) and isinstance(readout, Parity):
        several = sum(mask.bit_count() for mask in mix.inputs(readout.mask, bits).values()) > 1
        return bool(several and counts.min() <= slack * counts.sum())
    summed = isinstance(mix, Sum) and len(mix.taps) > 1 and isinstance(readout, Range) and readout.mask >> bits - 1
    return bool(summed and counts[0, 0] <= slack * counts.sum())
